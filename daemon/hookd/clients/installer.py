"""What `hookd install`, `uninstall` and `init` need of a client."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from hookd.host import Host
from hookd.model.places import Places
from hookd.store.installed.record import Record


class Denial(NamedTuple):
    """Something that the client's own settings forbid."""

    text: str  # as the user wrote it
    kind: Literal["edit", "read", "run", "fetch", "tool", "other"]
    words: tuple[str, ...]  # a path pattern, the start of a command, a host or a tool's name


class UserHook(NamedTuple):
    """A hook that is not hookd's."""

    moment: str  # `before` or `after` a call, or `stop`
    command: str
    files: tuple[str, ...]  # the paths in the command, which need not exist


class HookFile(Protocol):
    """A file that hookd registers in, as it was read. Making new content writes nothing."""

    @property
    def path(self) -> Path: ...

    @property
    def registered_events(self) -> list[str]:
        """Those that have an entry of hookd's."""

    @property
    def once_empty(self) -> Collection[str]:
        """The keys that the user had written with nothing in them, and that an uninstall keeps."""

    def with_hookd(self, installed: Record) -> bytes: ...

    def without_hookd(self) -> bytes | None:
        """None where the file is to go."""


class Installer(Protocol):
    program: str  # the client's name on the PATH
    events: Sequence[str]  # those that this version registers for

    def user_file(self, places: Places) -> Path:
        """Where hookd registers unless it is given another file."""

    def read(self, path: Path, installed: Record | None) -> HookFile:
        """The file need not exist. Raises `HookdError` for one that cannot be used."""

    def entries_text(self, installed: Record) -> str:
        """hookd's entries, for a person to copy."""

    def steps_left(self, host: Host) -> list[str]:
        """What the user still has to do before the client calls the entries, in sentences. hookd never does it."""
        return []

    def notes_on(self, path: Path, old: str, new: str) -> list[str]:
        """What this change to a file does to other people's hooks, in sentences."""
        return []


class Extras(Protocol):
    """What hookd does for the default client alone."""

    start_event: str  # the one that opens a session

    def require_http(self) -> None:
        """Raises `HookdError` unless the client can call a port, and blocks a call when nothing answers there."""

    def profile_template(self) -> bytes:
        """Commented tables for the end of a new profile, of policies that make up for this client's ways."""

    def denials(self, host: Host) -> list[Denial]:
        """Those in the settings of the project in the current folder."""

    def user_hooks(self, host: Host) -> list[UserHook]: ...

    def install_skill(self, places: Places) -> Path:
        """Adds the `/reflect` skill to the user's own."""

    def installed_skill(self, places: Places) -> Path | None: ...

    def remove_skill(self, places: Places) -> None: ...
