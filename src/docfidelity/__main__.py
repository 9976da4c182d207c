import sys

from docfidelity.cli import main

if __name__ == "__main__":
    sys.exit(main())
