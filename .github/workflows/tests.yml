name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tox:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.13"]
        # Offline needs no R, so it tells a fault in the port from one in getting R.
        environments: ["offline,parity"]
        include:
          - { os: ubuntu-latest, python: "3.11", environments: oldest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install tox
      - run: python -m tox -e "${{ matrix.environments }}"
