"""The shell script that registered entries source. It holds all that differs from one machine to the next.

Its place depends on `HOME` alone, which a project cannot set. It either replaces the shell with the shim or returns,
and the entry then answers by itself. It uses only builtins, since a project can set `PATH`. An entry
names its client in `$1`, or leaves that unset for the default one.
"""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from hookd.model.places import Places

PATH_IN_HOME = ".local/share/hookd/hook.sh"
SOURCE_COMMAND = f'h=$HOME/{PATH_IN_HOME}; [ ! -r "$h" ] || . "$h"'

_HEADING = "# Written by `hookd install`, and sourced by the hooks that it registers."
_INSTALLED = """\
{heading}
if [ -x {interpreter} ] && [ -r {script} ]; then
    exec {command} "$@"
fi
"""
_UNINSTALLED = """\
# hookd is uninstalled. This script lets the sessions that were open then carry on, and can go once they have ended.
read -r event
case $event in
    *'"{start_event}"'*) ;;
    {sessions}) exit 0 ;;
esac
# For any other session, put the event back on stdin.
exec <<END
$event
END
"""


def path(places: Places) -> Path:
    return Path(places.home, PATH_IN_HOME)


def running(shim_command: Sequence[str]) -> bytes:
    interpreter, _flags, script, *_ = map(shlex.quote, shim_command)
    command = shlex.join(shim_command)
    return os.fsencode(_INSTALLED.format(heading=_HEADING, interpreter=interpreter, script=script, command=command))


def runs_another(content: bytes, script: Path) -> bool:
    """Whether it runs a shim, and not the one at `script`."""
    return content.startswith(_HEADING.encode()) and os.fsencode(f" {shlex.quote(str(script))} ") not in content


def passing(sessions: Sequence[str], start_event: str) -> bytes:
    """Only these sessions pass: if another machine registers hookd again, this one must not go unguarded in silence."""
    patterns = "|".join("*" + shlex.quote(f'"{session}"') + "*" for session in sessions)
    return _UNINSTALLED.format(sessions=patterns, start_event=start_event).encode()
