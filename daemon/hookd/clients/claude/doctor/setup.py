"""What a session that starts in this folder would load: Claude Code's settings files, and the hooks in them."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from hookd.analysis.redaction.text import redact
from hookd.clients.claude.settings.entries import user_file
from hookd.clients.claude.settings.files import MANAGED_FOLDERS, PROJECT_FILES
from hookd.clients.claude.settings.schema import Object, invalid_values
from hookd.clients.hook_files import entries_in, is_hookd_entry, parse
from hookd.clients.setup import BaseSetup
from hookd.host import Host
from hookd.model.caching import cached_property
from hookd.model.paths import child
from hookd.model.text import shorten

MANAGED_FOLDER_VARIABLE = "HOOKD_MANAGED_SETTINGS"
MAX_SCRIPT_BYTES = 1 << 20
SHARED_FILE, LOCAL_FILE = (name[1:] for name in PROJECT_FILES)

Source = Literal["user", "project", "flag", "managed"]


class Hook(NamedTuple):
    event: str
    entry: Object

    @property
    def is_hookd(self) -> bool:
        return is_hookd_entry(self.entry)

    @property
    def argv(self) -> list[str]:
        """How the client starts a command hook."""
        return self.words if "args" in self.entry else ["/bin/sh", "-c", *self.words]

    @property
    def words(self) -> list[str]:
        arguments = self.entry.get("args")
        what = next((self.entry[key] for key in ("command", "url", "prompt", "type") if key in self.entry), "")
        return [str(word) for word in (what, *(arguments if isinstance(arguments, list) else ()))]

    def __str__(self) -> str:
        return f"{self.event} `{shorten(redact(' '.join(self.words)), 200)}`"


@dataclass(frozen=True)
class ClientFile:
    path: str
    source: Source
    text: str
    values: Object
    flaws: tuple[str, ...]  # for any of which the client drops the whole file

    @classmethod
    def read(cls, path: str, source: Source, host: Host) -> "ClientFile | None":
        if not host.files.exists(path):
            return None
        text = host.files.read_text(host.files.resolve(path))
        if text is None:
            return cls(path, source, "", {}, ("it is not a readable file",))
        try:
            values = parse(text)
        except (ValueError, RecursionError) as error:
            return cls(path, source, text, {}, (f"it does not parse ({error})",))
        return cls(path, source, text, values, tuple(invalid_values(values)))

    @property
    def hooks(self) -> Iterator[Hook]:
        for event, groups in self.values.get("hooks", {}).items():
            yield from (Hook(event, entry) for _, entry in entries_in(groups))

    @property
    def is_managed(self) -> bool:
        return self.source == "managed"

    @property
    def has_hookd(self) -> bool:
        return any(hook.is_hookd for hook in self.hooks)

    @property
    def denied_tools(self) -> list[Any]:
        return [] if self.flaws else list(self.values.get("permissions", {}).get("deny", ()))


@dataclass(frozen=True)
class Setup(BaseSetup):
    flag_file: str | None = None  # as in `claude --settings FILE`

    @cached_property
    def files(self) -> list[ClientFile]:
        """From a subfolder, the client reads the root's local file and skips its shared one."""
        cwd = self.host.cwd
        in_project = (child(cwd, SHARED_FILE), child(cwd, LOCAL_FILE), child(self.root, LOCAL_FILE))
        sources: dict[str, Source] = dict.fromkeys(in_project, "project")
        sources[user_file(self.host.places)] = "user"
        if self.flag_file:
            sources[self.flag_file] = "flag"
        for path in self._managed_paths():
            sources[path] = "managed"
        return list(filter(None, (ClientFile.read(path, source, self.host) for path, source in sources.items())))

    @cached_property
    def root_file(self) -> ClientFile | None:
        """The repository's shared file, whether or not it is loaded here."""
        path = child(self.root, SHARED_FILE)
        is_of_a_repository = self.host.checkout_of(self.host.cwd) and path != user_file(self.host.places)
        return ClientFile.read(path, "project", self.host) if is_of_a_repository else None

    @property
    def registering(self) -> list[ClientFile]:
        return [file for file in self.files if file.has_hookd]

    def _managed_paths(self) -> Iterator[str]:
        elsewhere = self.host.environment.get(MANAGED_FOLDER_VARIABLE)
        for folder in [self.host.files.resolve(elsewhere, self.host.cwd)] if elsewhere else MANAGED_FOLDERS:
            yield f"{folder}/managed-settings.json"
            yield from sorted(glob.glob(f"{glob.escape(folder)}/managed-settings.d/*.json"))
