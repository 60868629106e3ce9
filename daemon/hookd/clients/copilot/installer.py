"""Registering with Copilot CLI, which loads every file in its `hooks` folder and asks for no trust."""

from collections.abc import Sequence
from pathlib import Path

from hookd.clients.copilot.registration import HOOK_FILE, MOMENTS, config_folder, hook_file_text
from hookd.clients.hook_files import OwnFile
from hookd.clients.installer import Installer
from hookd.model.places import Places
from hookd.store.installed.record import Record


class CopilotInstaller(Installer):
    program = "copilot"
    events: Sequence[str] = tuple(MOMENTS)

    def user_file(self, places: Places) -> Path:
        return Path(config_folder(places), HOOK_FILE)

    def read(self, path: Path, installed: Record | None) -> OwnFile:
        return OwnFile.read(path, self.events, self.entries_text)

    def entries_text(self, installed: Record) -> str:
        return hook_file_text()


INSTALLER = CopilotInstaller()
