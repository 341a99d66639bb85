from pyport.cli import run

run()
