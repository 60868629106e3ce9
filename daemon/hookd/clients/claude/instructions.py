"""The CLAUDE.md files that Claude Code loads when a session starts, and what they import."""

import re
from collections.abc import Iterator

from hookd.clients.claude.folders import config_folder
from hookd.host import Host
from hookd.model.paths import is_within, parent, upwards

NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
MAX_HOPS = 4

_CODE_OR_COMMENT = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*+`|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s\\#\0]){1,999})")


def instruction_files(start: str, host: Host) -> set[str]:
    """A project's import from outside `start` needs the user's approval, so it is left out."""
    start = host.files.resolve(start)
    own = host.files.resolve("CLAUDE.md", config_folder(host.places))
    projects = {host.files.resolve(name, folder) for folder in upwards(start) for name in NAMES}
    return _with_imports({own}, "/", host) | _with_imports(projects, start, host)


def _with_imports(paths: set[str], confine: str, host: Host) -> set[str]:
    found = latest = set(filter(host.files.is_file, paths))
    for _ in range(MAX_HOPS):
        latest = {path for file in latest for path in _imports(file, host) if is_within(path, confine)} - found
        found = found | latest
    return found


def _imports(file: str, host: Host) -> Iterator[str]:
    text = host.files.read_text(file) or ""
    if "@" in text:
        host.budget.before_processing(len(text))
        names = _IMPORT.findall(_CODE_OR_COMMENT.sub("", text))
        yield from filter(host.files.is_file, (host.resolve(name.replace("\\ ", " "), parent(file)) for name in names))
