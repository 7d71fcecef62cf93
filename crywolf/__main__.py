"""`python -m crywolf`, which is also what `torchrun -m crywolf` runs."""

from crywolf.cli import main

if __name__ == "__main__":
    main()
