"""Registering with Claude Code."""

import json
from collections.abc import Sequence
from pathlib import Path

from hookd.clients.claude.install import skill
from hookd.clients.claude.registration import EVENTS
from hookd.clients.claude.settings import own_rules
from hookd.clients.claude.settings.entries import SettingsFile, groups_for, user_file
from hookd.clients.claude.version import ON_FAILURE_SINCE, client_version, dotted
from hookd.clients.installer import Denial, Extras, Installer, UserHook
from hookd.host import Host
from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.store.installed.record import Record


class ClaudeInstaller(Installer, Extras):
    program = "claude"
    events: Sequence[str] = EVENTS
    start_event = "SessionStart"

    def user_file(self, places: Places) -> Path:
        return Path(user_file(places))

    def read(self, path: Path, installed: Record | None) -> SettingsFile:
        return SettingsFile.read(path, installed)

    def entries_text(self, installed: Record) -> str:
        return json.dumps({"hooks": groups_for(installed)}, indent=2)

    def require_http(self) -> None:
        version = client_version()
        if version is None or version < ON_FAILURE_SINCE:
            found = f"this one is {dotted(version)}" if version else "`claude --version` gave no answer"
            raise HookdError(
                f"the http transport needs Claude Code {dotted(ON_FAILURE_SINCE)} or later, which blocks a call when "
                f"the daemon is down; {found}."
            )

    def profile_template(self) -> bytes:
        return Path(skill.__file__).with_name("template.toml").read_bytes()

    def denials(self, host: Host) -> list[Denial]:
        return list(own_rules.denials(host))

    def user_hooks(self, host: Host) -> list[UserHook]:
        return list(own_rules.user_hooks(host))

    def install_skill(self, places: Places) -> Path:
        skill.install(places)
        return skill.path(places)

    def installed_skill(self, places: Places) -> Path | None:
        return skill.path(places) if skill.is_installed(places) else None

    def remove_skill(self, places: Places) -> None:
        skill.remove(places)


INSTALLER = ClaudeInstaller()
