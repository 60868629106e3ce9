"""Long output as git has it: in a terminal it is coloured and paged, and anywhere else it is plain."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress

import click

from hookd.model.errors import HookdError

# less leaves at once if all fits on the screen, shows colours, and leaves the text on the screen.
PAGER_DEFAULTS = {"LESS": "FRX", "LV": "-c"}
NOT_FOUND = 127


class Pager:
    def __init__(self) -> None:
        self.is_terminal = sys.stdout.isatty()
        self._has_colour = self.is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def styled(self, text: str, **style: bool | str) -> str:
        return click.style(text, **style) if self._has_colour and style else text  # type: ignore[arg-type]

    def show(self, lines: Iterable[bytes]) -> None:
        """Lines are taken only as fast as they are read, and no more once the reader has left."""
        ended = (line + b"\n" for line in lines)
        command = os.environ.get("GIT_PAGER", os.environ.get("PAGER", shutil.which("less")))
        if not (self.is_terminal and command):
            sys.stdout.buffer.writelines(ended)
            sys.stdout.buffer.flush()
            return
        pager = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, env=PAGER_DEFAULTS | dict(os.environ))
        assert pager.stdin
        try:
            with suppress(BrokenPipeError), pager.stdin:
                pager.stdin.writelines(ended)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # The pager has the terminal until it ends.
            pager.wait()
        if pager.returncode == NOT_FOUND:
            raise HookdError(f"the pager {command!r} cannot be run. Change GIT_PAGER or PAGER.")
