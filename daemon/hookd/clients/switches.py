"""The ways of switching a client's hooks off, as `self-protect` and `doctor` look for them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from hookd import clients
from hookd.host import Host
from hookd.model.effects import Run
from hookd.store.installed.own import own

TextOf = Callable[[str], str | None]  # a file's content at the time


class SettingsFault(NamedTuple):
    cause: str
    stops_hookd: bool = True  # otherwise only other people's hooks are lost


class Switches(Protocol):
    programs: tuple[str, ...]  # the plain names that start the client
    endings: tuple[str, ...]  # of the names of all files that matter here
    telltale: re.Pattern[str]  # in a command that writes unknown text into such a file

    def is_named_like_settings(self, path: str) -> bool:
        """Whether it matters to some session, beyond the client's `settings_files`."""

    def faults_beside_entries(self, path: str, text: str) -> list[SettingsFault]:
        """What in this text, which is empty for no file, switches hooks off, whatever became of hookd's entries."""

    def faults(self, path: str, text: str, earlier: str, host: Host) -> list[SettingsFault]:
        """Those, and how it falls short of the entries that `install` wrote there or that `earlier` holds."""

    def holds_entries(self, path: str, text: str, host: Host) -> bool:
        """Whether hookd's entries belong in this file."""

    def ways_of_skipping_hooks(self, run: Run, host: Host, text_of: TextOf) -> Iterator[str]:
        """The words with which a run of one of `programs` starts a session that does not call hookd."""

    def takes_unseen_input(self, run: Run) -> bool:
        """Whether this client's agent could go on to type commands into the run, with no event for them."""
        return False


def guarded_clients(host: Host) -> list[str]:
    """The session's own, and all that hookd is installed for: no agent may free another."""
    record = own(host).record
    names = {host.client.name, *(record.registrations if record else ())}
    return [name for name in clients.installable() if name in names]


def moves_home(run: Run, host: Host) -> bool:
    """hookd's entries find the shim by `HOME`."""
    return dict(run.variables).get("HOME", host.places.home) != host.places.home


def is_recorded(path: str, name: str, host: Host) -> bool:
    return host.files.resolve(path) in map(host.files.resolve, recorded_files(name, host))


def recorded_files(name: str, host: Host) -> list[str]:
    """Those that `hookd install` has put this client's entries in."""
    record = own(host).record
    return record.registrations[name].files if record and name in record.registrations else []
