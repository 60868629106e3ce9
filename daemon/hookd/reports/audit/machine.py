"""The machine as a replay sees it: standing still, so that one call's answers serve the next."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from hookd import clients
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.files import Files, Kind
from hookd.host.git import Git
from hookd.model.paths import parent
from hookd.model.places import Places
from hookd_shim.call import FORWARDED

CALL_SECONDS = 5.0
MAX_ENTRIES_REMEMBERED = 30_000
MAX_FOLDERS_REMEMBERED = 1000  # the shell copies these for each command
MAX_GIT_CHARACTERS_REMEMBERED = 16 << 20
CALLS_BETWEEN_CHECKS = 50


class PastFiles(Files):
    """Today's files, but for one whose text at the time of a call is known."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self._pinned: dict[str, str | None] = {}
        self._resolved: dict[tuple[str, str, bool], str] = {}

    @contextmanager
    def pinned(self, texts: dict[str, str | None]) -> Iterator[None]:
        """None stands for a file that did not exist."""
        outer, self._pinned = self._pinned, self._pinned | texts
        try:
            yield
        finally:
            self._pinned = outer

    def resolve(self, path: str, cwd: str = "/", *, follow: bool = True) -> str:
        if (real := self._resolved.get((path, cwd, follow))) is None:
            real = self._resolved[path, cwd, follow] = super().resolve(path, cwd, follow=follow)
        return real

    def kind(self, path: str) -> Kind | None:
        if path in self._pinned:
            return None if self._pinned[path] is None else Kind.FILE
        return super().kind(path)

    def read_text(self, path: str) -> str | None:
        return self._pinned[path] if path in self._pinned else super().read_text(path)

    @property
    def is_full(self) -> bool:
        entries = len(self._status) + len(self._resolved) + sum(map(len, self._entries.values()))
        return entries > MAX_ENTRIES_REMEMBERED or len(self._folders) > MAX_FOLDERS_REMEMBERED


class PastGit(Git):
    @property
    def is_full(self) -> bool:
        texts = (text for question, answer in self._answers.items() for text in (*question, answer or ""))
        return sum(map(len, texts)) > MAX_GIT_CHARACTERS_REMEMBERED


class PastHost(Host):
    files: PastFiles

    def __init__(self, machine: "Machine", cwd: str, start: str) -> None:
        client = clients.client()
        environment = machine.environment | {client.project_variable: start}
        super().__init__(client, machine.places, environment, cwd, machine.budget)
        self.files, self.git = machine.files, machine.git


class Machine:
    def __init__(self, places: Places) -> None:
        self.places = places
        self.environment = {name: os.environ[name] for name in map(os.fsdecode, FORWARDED) if name in os.environ}
        self.budget = Budget(CALL_SECONDS)
        self.files = PastFiles(self.budget)
        self.git = self._new_git()
        self._hosts: dict[tuple[str, str], PastHost] = {}
        self._calls = 0

    def host(self, cwd: str, start: str) -> PastHost:
        """For one more call, with its own time."""
        self.budget.deadline = monotonic() + CALL_SECONDS
        self._calls += 1
        if self._calls % CALLS_BETWEEN_CHECKS == 0 and self.files.is_full:
            self.files = PastFiles(self.budget)
            self._hosts.clear()
        if self._calls % CALLS_BETWEEN_CHECKS**2 == 0:
            if self.git.is_full:
                self.git = self._new_git()
            self._hosts.clear()  # they remember paths too
        if (cwd, start) not in self._hosts:
            self._hosts[cwd, start] = PastHost(self, cwd, start)
        return self._hosts[cwd, start]

    def _new_git(self) -> PastGit:
        return PastGit(self.budget, self.places.home, parent(self.places.config))
