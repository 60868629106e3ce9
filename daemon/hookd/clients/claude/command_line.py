"""The words that started a running client."""

from collections.abc import Sequence
from itertools import takewhile

from hookd.host import Host


def command_line(host: Host) -> list[str]:
    """Empty where the system does not tell."""
    try:
        with open(f"/proc/{int(host.environment.get('CLAUDE_PID', ''))}/cmdline", "rb") as file:
            return file.read().decode(errors="replace").split("\0")
    except (OSError, ValueError):
        return []


def lists_of(words: Sequence[str], *spellings: str) -> list[list[str]]:
    """The values after each use of an option that takes a list."""
    lists = []
    for index, word in enumerate(words):
        name, equals, value = word.partition("=")
        if name in spellings:
            following = takewhile(lambda other: not other.startswith("-"), words[index + 1 :])
            lists.append([value] if equals else list(filter(None, following)))
    return lists
