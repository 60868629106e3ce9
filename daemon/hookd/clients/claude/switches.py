"""The ways of switching Claude Code's hooks off."""

import re
from collections.abc import Iterator

from hookd.clients.claude.settings.faults import SHELL_VARIABLES, expected_entries, faults_of
from hookd.clients.claude.settings.files import is_named_like_settings
from hookd.clients.claude.settings.options import ways_of_skipping_hooks
from hookd.clients.switches import SettingsFault, Switches, TextOf
from hookd.host import Host
from hookd.model.effects import Run


class ClaudeSwitches(Switches):
    programs = ("claude", "claude-code")
    endings = (".json",)
    telltale = re.compile(
        rf"disableAllHooks|allowManagedHooksOnly|CLAUDE_CODE_(SIMPLE|SAFE_MODE)\b|{SHELL_VARIABLES.pattern}"
    )

    def is_named_like_settings(self, path: str) -> bool:
        return is_named_like_settings(path)

    def faults_beside_entries(self, path: str, text: str) -> list[SettingsFault]:
        return faults_of(text, {})

    def faults(self, path: str, text: str, earlier: str, host: Host) -> list[SettingsFault]:
        return faults_of(text, expected_entries(path, earlier, host))

    def holds_entries(self, path: str, text: str, host: Host) -> bool:
        return bool(expected_entries(path, text, host))

    def ways_of_skipping_hooks(self, run: Run, host: Host, text_of: TextOf) -> Iterator[str]:
        return ways_of_skipping_hooks(run, host, text_of)


SWITCHES = ClaudeSwitches()
