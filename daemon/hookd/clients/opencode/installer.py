"""Putting the plug-in where OpenCode loads it."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hookd.clients.entries import entry_command, timeout_at
from hookd.clients.hook_files import OwnFile
from hookd.clients.installer import Installer
from hookd.clients.opencode.registration import AFTER, BEFORE, DIALECT, MOMENTS, NAME, plugin_path
from hookd.model.events import Moment
from hookd.model.places import Places
from hookd.store.installed.record import Record
from hookd.store.installed.wrapper import PATH_IN_HOME
from hookd_shim.call import DEADLINE_SECONDS, FORWARDED, STILL_WORKING


@cache
def plugin_text() -> str:
    """It is the same on every machine."""
    setup = {
        "wrapper": PATH_IN_HOME,
        "route": f"/event/{NAME}",
        "forwarded": [name.decode() for name in FORWARDED],
        "stillWorking": STILL_WORKING.decode(),
        "deadlineSeconds": DEADLINE_SECONDS,
        "entrySeconds": timeout_at(Moment.FINISH),
        "entry": entry_command(NAME, DIALECT, AFTER),
        "guardingEntry": entry_command(NAME, DIALECT, BEFORE),
    }
    source = Path(__file__).with_name("plugin.js").read_text()
    return source.replace("const SETUP = {}", f"const SETUP = {json.dumps(setup, indent=2)}")


class OpenCodeInstaller(Installer):
    program = "opencode"
    events: Sequence[str] = tuple(MOMENTS)

    def user_file(self, places: Places) -> Path:
        return Path(plugin_path(places))

    def read(self, path: Path, installed: Record | None) -> OwnFile:
        return OwnFile.read(path, self.events, self.entries_text)

    def entries_text(self, installed: Record) -> str:
        return plugin_text()


INSTALLER = OpenCodeInstaller()
