"""`python -m sbviz` is the `sbviz` command."""

from sbviz.cli import main

if __name__ == "__main__":
    main(prog_name="sbviz")
