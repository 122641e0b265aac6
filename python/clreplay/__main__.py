"""`python -m clreplay` is the command, also where its folder is not on the path."""

import os
import sys

from ._bridge import executable

if __name__ == "__main__":
    os.execv(executable(), ["clreplay", *sys.argv[1:]])
