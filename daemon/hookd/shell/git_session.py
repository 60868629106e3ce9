"""What the earlier steps of a command have set up for git's later ones."""

from collections import defaultdict

from hookd.model.effects import HOLE

MAX_SETTINGS = 100
MAX_POSSIBLE_BRANCHES = 8


class GitSession:
    def __init__(self) -> None:
        self.inherited: tuple[tuple[str, str], ...] = ()  # the `-c` settings of the git whose alias is running
        self._settings: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by checkout
        self._switches: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)  # each branch with its doubt

    def configure(self, checkout: str, key: str, value: str) -> None:
        """An empty `checkout` stands for the user's own settings."""
        if len(self._settings[checkout]) < MAX_SETTINGS:
            self._settings[checkout][setting_key(key)] = str(value)

    def settings(self, checkout: str) -> dict[str, str]:
        return self._settings[""] | self._settings[checkout]

    def switch(self, checkout: str, branch: str, doubt: int) -> None:
        self._switches[checkout].append((str(branch), doubt))

    def branches(self, checkout: str, initial: str, doubt: int) -> tuple[str, ...]:
        """Those that may be checked out. A switch behind more conditions than `doubt` may have been skipped."""
        possible = []
        for branch, switch_doubt in reversed(self._switches[checkout]):
            possible.append(branch)
            if switch_doubt <= doubt:
                break
            if len(possible) == MAX_POSSIBLE_BRANCHES:
                return (HOLE,)
        else:
            possible.append(initial)
        return tuple(dict.fromkeys(possible))

    def previous_branch(self, checkout: str, initial: str) -> str | None:
        """What `git switch -` goes back to. None if the command has not switched yet."""
        visited = [initial, *(branch for branch, _ in self._switches[checkout][-2:])]
        return visited[-2] if len(visited) > 1 else None


def setting_key(key: str) -> str:
    """As `git config --list` spells it: only the subsection keeps its case."""
    parts = key.split(".")
    parts[0], parts[-1] = parts[0].lower(), parts[-1].lower()
    return ".".join(parts)
