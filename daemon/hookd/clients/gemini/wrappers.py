"""The client takes a leading `bash -c`, `cmd /c` or `pwsh -c` off a command, and has bash run the rest.

That is not what the wrapper would do: `bash -c rm a` deletes `a`, and `bash -c "f=a; rm $f"` does too.
"""

import re

MAX_WRAPPERS = 5  # as in the client

_WRAPPED = re.compile(
    r"""(?:[\w./~-]*/)?
    (?: (?:ba|z)?sh \s+ -c
      | cmd(?:\.exe)? (?:\s+/[ds])* \s+ /c
      | (?:powershell|pwsh)(?:\.exe)? (?:\s+-no(?:l|logo|p|profile|ni|ninteractive))* \s+ -c(?:ommand)?
    ) \s++
    (?: '(?P<single>[^']*+)' | "(?P<double>(?:\\.|[^"\\])*+)" | (?![-+'"]|\$['"]|\d*[<>])(?P<bare>.+) )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_ESCAPE = re.compile(r'\\(["\\$])')


def unwrapped(command: str) -> str:
    for _ in range(MAX_WRAPPERS):
        if found := _WRAPPED.fullmatch(command.strip()):
            command = found["bare"] or found["single"] or _ESCAPE.sub(r"\1", found["double"] or "")
    return command
