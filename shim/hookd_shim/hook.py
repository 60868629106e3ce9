"""What the hooks run: `python -IS hook.py SOCKET [CLIENT]`. A script is compiled on every run, so it is short."""

import posix
import sys

try:
    sys.path.insert(0, __file__.rsplit("/", 2)[0])
    from hookd_shim.call import relay

    relay()
except BaseException as error:  # Exit 1 would let the call run unguarded.
    try:
        print("hookd:", error, file=sys.stderr, flush=True)
    finally:
        posix._exit(2)
posix._exit(0)
