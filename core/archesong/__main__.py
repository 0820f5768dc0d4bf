"""`python -m archesong`."""

from archesong.cli import main

if __name__ == "__main__":
    main()
