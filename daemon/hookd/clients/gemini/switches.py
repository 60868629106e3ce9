"""The ways of switching Gemini CLI's hooks off."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from hookd.clients.gemini import settings
from hookd.clients.gemini.client import CLIENT
from hookd.clients.gemini.installer import ENTRY_NAME, INSTALLER, SettingsFile, entry_for
from hookd.clients.hook_files import own_entries
from hookd.clients.jsonc import setting, values_in
from hookd.clients.switches import SettingsFault, Switches, TextOf, is_recorded
from hookd.host import Host
from hookd.model.effects import Run
from hookd.model.paths import name_of
from hookd.model.text import shorten
from hookd.shell.options import Options

_SOMETHING = r"(?s).+"
# By name: the values with which a variable of the client's own costs it its hooks.
CLIENT_VARIABLES = {
    **settings.DISTRUSTING,
    "GEMINI_SANDBOX": r"(?i)(?!\s*(0|false|sandbox-exec)?\s*$).+",
    **dict.fromkeys(("HOME", settings.HOME_VARIABLE, "GEMINI_CLI_TRUSTED_FOLDERS_PATH"), _SOMETHING),
    **dict.fromkeys(("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), _SOMETHING),
}
# What a `.env` file sets reaches the client, each hook's bash, and any session that the agent starts.
ENV_FILE_VARIABLES = {
    **CLIENT_VARIABLES,
    **dict.fromkeys(("BASH_ENV", "SHELLOPTS", "LD_PRELOAD", "LD_AUDIT", "LD_DEBUG"), _SOMETHING),
    **dict.fromkeys(("LD_TRACE_LOADED_OBJECTS", "LD_SHOW_AUXV"), ".*"),
    "NODE_OPTIONS": r"(.*\s)?(-r|--require|--import)\b.*",
    "SANDBOX": "sandbox-exec",  # The client then looks for its trusted folders elsewhere.
}

_OPTIONS = Options("h,help v,version s,sandbox=? m,model= p,prompt= i,prompt-interactive= o,output-format=")
_SUBCOMMANDS = ("mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma", "models")
_ASSIGNMENT = re.compile(r"""^[^\S\n]*+(?:export\s++)?([\w.-]++)(?:\s*+=|:\s)[ \t]*+['"`]?([^'"`#\n]*)""", re.MULTILINE)


class GeminiSwitches(Switches):
    programs = ("gemini", "gemini-cli")
    endings = (".json", ".env")
    telltale = re.compile(
        r"hooksConfig|DO_NOT_TRUST|trustedFolders|\btools\W+sandbox\b"
        rf"|(?<![\w${{])({'|'.join(name for name in ENV_FILE_VARIABLES if '_' in name)}|SHELLOPTS)(?==)"
    )

    def is_named_like_settings(self, path: str) -> bool:
        return path.endswith((f"/{settings.SETTINGS_FILE}", "/.env"))

    def faults_beside_entries(self, path: str, text: str) -> list[SettingsFault]:
        if name_of(path) == ".env":
            variables = {name: value.strip() for name, value in _ASSIGNMENT.findall(text.replace("\r", "\n"))}
            names = harmful_among(variables, ENV_FILE_VARIABLES)
            return [SettingsFault(f"`{name}` can keep Gemini CLI's hooks from running") for name in names]
        faults = [SettingsFault(cause) for cause in _switches_in(values_in(text))]
        try:
            SettingsFile.values_in(text)
        except (ValueError, RecursionError) as error:
            # Without its position, the fault is still the same one after an edit further up.
            faults.append(SettingsFault(f"it cannot be used ({getattr(error, 'msg', error)})"))
        return faults

    def faults(self, path: str, text: str, earlier: str, host: Host) -> list[SettingsFault]:
        causes = list(_lost_trust(path, text, earlier, host))
        for event in _expected_events(path, earlier, host):
            causes += (f"hookd's {event} entry {way}" for way in _shortfall(values_in(text), event))
        return self.faults_beside_entries(path, text) + [SettingsFault(cause) for cause in causes]

    def holds_entries(self, path: str, text: str, host: Host) -> bool:
        return bool(_expected_events(path, text, host))

    def ways_of_skipping_hooks(self, run: Run, host: Host, text_of: TextOf) -> Iterator[str]:
        words = run.arguments[1:]
        options = _OPTIONS.parse(words)
        if options.has("h", "v") or (words and words[0] in _SUBCOMMANDS):
            return
        if options.has("s") and (options.value("s") or "").lstrip("=") != "false":
            yield "--sandbox"
        usual = {"HOME": host.places.home, settings.HOME_VARIABLE: settings.home(host.places)}
        variables = {name: value for name, value in run.variables if usual.get(name) != value}
        yield from harmful_among(variables, CLIENT_VARIABLES)


def harmful_among(variables: Mapping[str, str], patterns: Mapping[str, str]) -> list[str]:
    return [name for name, value in variables.items() if name in patterns and re.fullmatch(patterns[name], value)]


def _switches_in(values: dict[str, Any]) -> Iterator[str]:
    """The client expands `$NAME` in any string, so one of those may stand for anything."""
    config = values.get("hooksConfig", {})
    if not isinstance(config, dict) or config.get("enabled", True) not in (True, "true"):
        yield "`hooksConfig.enabled` switches hooks off"
    disabled = setting(config, "disabled")
    if any(name == ENTRY_NAME or "$" in str(name) for name in (disabled if isinstance(disabled, list) else [disabled])):
        yield "`hooksConfig.disabled` switches hookd's entries off"
    sandbox = setting(values, "tools.sandbox")
    if isinstance(sandbox, dict):
        sandbox = sandbox.get("enabled") and sandbox.get("command", True)
    if sandbox and re.fullmatch(CLIENT_VARIABLES["GEMINI_SANDBOX"], str(sandbox)):
        yield "`tools.sandbox` starts Gemini CLI in a container, without its hooks"


def _lost_trust(path: str, text: str, earlier: str, host: Host) -> Iterator[str]:
    if path == settings.trust_file(host):
        old, new = settings.trust_rules(earlier, host), settings.trust_rules(text, host)
        for folder in old | new:
            if settings.is_trusted_by(old, folder) and not settings.is_trusted_by(new, folder):
                yield f"{host.show(folder)} is no longer trusted, so no hook runs there"
    elif settings.trusts_everything(values_in(earlier)) and not settings.trusts_everything(values_in(text)):
        yield "`security.folderTrust.enabled` keeps hooks from running in any folder that is not listed as trusted"


def _expected_events(path: str, text: str, host: Host) -> list[str]:
    """Those that `hookd install` wrote in this file, or else that someone has copied into it."""
    is_installed, hooks = is_recorded(path, CLIENT.name, host), values_in(text).get("hooks")
    return [event for event in INSTALLER.events if is_installed or own_entries(setting(hooks, event))]


def _shortfall(values: dict[str, Any], event: str) -> Iterator[str]:
    """Every copy of the entry counts, since the client runs only the first."""
    present = own_entries(setting(values, f"hooks.{event}"))
    if not present:
        yield "is missing"
    for matcher, entry in present:
        if matcher not in (None, "", "*", ".*"):
            yield f"is limited by the matcher {shorten(repr(matcher), 40)}"
        for key, wanted in entry_for(event).items():
            found = entry.get(key)
            if found != wanted and not (key == "timeout" and isinstance(found, int) and wanted < found < 2**31):
                yield f"has `{key}` set to {shorten(repr(found), 40)}"


SWITCHES = GeminiSwitches()
