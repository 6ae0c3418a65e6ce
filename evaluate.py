"""The same as `chirogan evaluate`, for a checkout that is not installed."""

import sys

from chirogan.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
