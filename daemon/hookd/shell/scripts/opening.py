"""What opening a file does, by the letters of C's `fopen`, which every language here shares."""

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation


def open_with_mode(run: Invocation, path: str, mode: str) -> None:
    if "w" in mode or "a" in mode:
        run.write(path, append="w" not in mode)
    elif "x" in mode or "c" in mode:  # these modes create a file; PHP's `c` also opens one that is there
        if run.kind(path) is None:
            run.write(path)
        elif "+" in mode or "c" in mode:
            run.edit(path, certain=False)
    elif "+" in mode or HOLE in mode:
        run.edit(path, certain=False)
    else:
        run.read(path)
