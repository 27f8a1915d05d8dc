"""`python -m sqcourse`."""

import sys

from sqcourse.cli import main

if __name__ == "__main__":
    sys.exit(main())
