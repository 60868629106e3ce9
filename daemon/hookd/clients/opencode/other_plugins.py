"""Other people's plug-ins. OpenCode loads them unasked, and they can change a call after hookd has passed it."""

import re
from collections.abc import Iterator

from hookd.clients.jsonc import without_comments
from hookd.clients.opencode.registration import config_folder
from hookd.host import Host
from hookd.model.paths import child, is_within, upwards

CALL_HOOKS = re.compile(r"tool\.execute|shell\.env")
PLUGIN_FILE = re.compile(r"/\.?opencode/plugins?/[^/]+\.[jt]s$")
CONFIG_FILE = re.compile(r"/(opencode\.jsonc?|opencode/config\.json)$")

_DANGER = "can change a call after hookd has passed it"
_STRING = r'"((?:\\.|[^"\\])*+)"'
_LIST = re.compile(r'"plugins?"\s*:\s*\[')
_TOKEN = re.compile(rf"{_STRING}|[\[\]]")


def other_plugins_in(path: str, text: str) -> list[str]:
    """The rest of a sentence about the file, for each."""
    if CONFIG_FILE.search(path):
        return [f"it loads the plug-in `{name}`, which {_DANGER}" for name in listed_plugins(text)]
    return [f"it hooks tool calls, so it {_DANGER}"] if CALL_HOOKS.search(text) else []


def listed_plugins(config: str) -> Iterator[str]:
    """An item is a package or a path, or a list of that and its options. The text need not be strict JSON."""
    plain = without_comments(config)
    if start := _LIST.search(plain):
        depth, previous = 1, ""
        for token in _TOKEN.finditer(plain, start.end()):
            depth += (token[0] == "[") - (token[0] == "]")
            if depth == 0:
                return
            if token[1] and (depth == 1 or (depth == 2 and previous == "[")):
                yield token[1]
            previous = token[0]


def loaded_files(host: Host) -> Iterator[str]:
    """The plug-ins and configuration files that a session here starts with."""
    root = host.checkout_of(host.cwd) or "/"
    project = [folder for folder in upwards(host.cwd) if is_within(folder, root)]
    own = [config_folder(host.places), *(child(folder, ".opencode") for folder in (host.places.home, *project))]
    for folder in project:
        yield from filter(CONFIG_FILE.search, _paths_in(folder, host))
    for folder in dict.fromkeys(own):
        yield from files_in(folder, host)


def files_in(folder: str, host: Host) -> Iterator[str]:
    """The same, of one of OpenCode's own folders."""
    yield from filter(CONFIG_FILE.search, _paths_in(folder, host))
    for name in ("plugin", "plugins"):
        yield from (path for path in _paths_in(child(folder, name), host) if path.endswith((".js", ".ts")))


def _paths_in(folder: str, host: Host) -> list[str]:
    return [child(folder, name) for name in sorted(host.files.entries(host.files.resolve(folder)))]
