"""`python -m clreplay` is the command, also where its folder is not on the path."""

import os
import signal
import subprocess
import sys

from ._bridge import executable

if __name__ == "__main__":
    if sys.platform == "win32":
        # There, `execv` would return to the shell at once. The command gets Ctrl-C by itself.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([executable(), *sys.argv[1:]]))
    os.execv(executable(), ["clreplay", *sys.argv[1:]])
