name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tox:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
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
      - name: Find the folder of the pinned R
        id: r
        shell: python
        run: |
          import os
          import platformdirs  # It comes with tox.
          with open(os.environ["GITHUB_OUTPUT"], "a") as outputs:
              print(f"folder={platformdirs.user_cache_path('pyport') / 'r'}", file=outputs)
      - uses: actions/cache@v4
        with:
          path: ${{ steps.r.outputs.folder }}
          # These files name the versions of R and of its packages.
          key: r-${{ matrix.os }}-${{ hashFiles('pyport/bridge/pinned.py', 'pyport/parity/verification.py') }}
      - run: python -m tox -e "${{ matrix.environments }}"
