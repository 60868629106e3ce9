"""The options and variables with which a new Claude Code session does not call hookd."""

from collections.abc import Callable, Iterator, Sequence

from hookd.clients.claude.registration import NAME
from hookd.clients.claude.settings.entries import user_file
from hookd.clients.claude.settings.faults import faults_of, hookless_variables, is_on
from hookd.clients.switches import is_recorded
from hookd.host import Host
from hookd.model.effects import HOLE, Run

HOOKLESS_FLAGS = ("--bare", "--safe-mode")


def ways_of_skipping_hooks(run: Run, host: Host, text_of: Callable[[str], str | None]) -> Iterator[str]:
    """The words that do it. `text_of` gives a file's content at that time."""
    words, variables = run.arguments[1:], dict(run.variables)
    if not {"--help", "-h", "--version", "-v"}.isdisjoint(words):
        return
    yield from (flag for flag in HOOKLESS_FLAGS if flag in words)
    yield from hookless_variables(variables)
    if variables.get("HOME", host.places.home) != host.places.home:  # hookd's entries find the shim by it
        yield "HOME"

    brings_hookd = False
    for value in _values("--settings", words):
        text = value
        if not (value.lstrip().startswith("{") or HOLE in value):
            path = host.resolve(value, run.folder)
            text = text_of(path) or ""
            brings_hookd |= is_recorded(path, NAME, host)
        if any(fault.stops_hookd for fault in faults_of(text, {})):
            yield "--settings"
    if brings_hookd:
        return

    # These leave out the user's settings.
    if "--restricted" in words or is_on(variables.get("CLAUDE_CODE_RESTRICTED")):
        yield "--restricted"
    if any("user" not in map(str.strip, value.split(",")) for value in _values("--setting-sources", words)):
        yield "--setting-sources"
    folder = variables.get("CLAUDE_CONFIG_DIR")
    if folder and host.resolve(f"{folder}/settings.json", run.folder) != host.files.resolve(user_file(host.places)):
        yield "CLAUDE_CONFIG_DIR"


def _values(option: str, words: Sequence[str]) -> Iterator[str]:
    for word, following in zip(words, (*words[1:], ""), strict=False):
        name, equals, value = word.partition("=")
        if name == option:
            yield value if equals else following
