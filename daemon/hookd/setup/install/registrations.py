"""Which files of which clients an install or an uninstall is about."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hookd import clients
from hookd.clients.installer import HookFile
from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.store.installed.record import Record

Files = dict[Path, HookFile]  # by real path


class Registrations:
    """The clients' files, as they were before the command."""

    def __init__(self, places: Places, previous: Record | None) -> None:
        self._places = places
        self._previous = previous
        self._recorded = previous.registrations if previous else {}

    def in_use(self) -> list[str]:
        """The clients on record, and those whose entries came from another machine or outlived their record."""
        return [name for name in clients.installable() if name in self._recorded or self._has_entries(name)]

    def chosen(self, names: Sequence[str], settings: Path | None) -> Sequence[str]:
        """For the options `--client` and `--settings`."""
        if settings and len(names) > 1:
            raise HookdError("--settings names one file, so it goes with one --client at most.")
        return names or ([clients.DEFAULT] if settings else self.in_use() or [clients.DEFAULT])

    def read(self, name: str, path: Path | None = None) -> HookFile:
        """Without `path`, the user's own file."""
        installer = clients.installer_of(name)
        return installer.read(path or installer.user_file(self._places), self._previous)

    def recorded_paths(self, name: str) -> list[Path]:
        return list(map(Path, self._recorded[name].files)) if name in self._recorded else []

    def with_entries(self, name: str, paths: Iterable[Path]) -> Files:
        files = (self.read(name, path) for path in paths)
        return {file.path.resolve(): file for file in files if file.registered_events}

    def on_this_machine(self) -> Iterator[str]:
        """The clients whose program is on the PATH."""
        return (name for name in clients.installable() if shutil.which(clients.installer_of(name).program))

    def _has_entries(self, name: str) -> bool:
        with suppress(HookdError, OSError):  # A fault in a client that hookd never touched is not hookd's concern.
            return bool(self.read(name).registered_events)
        return False
