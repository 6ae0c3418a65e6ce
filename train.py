"""The same as `chirogan train`, for a checkout that is not installed."""

import sys

from chirogan.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
