"""Lets `python -m tablestream` stand for the `tablestream` command."""

from tablestream.cli.main import main

main()
