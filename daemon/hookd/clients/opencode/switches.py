"""The ways of switching OpenCode's plug-in off, or of getting a call past it."""

import re
from collections.abc import Iterator, Mapping

from hookd.clients.opencode.installer import plugin_text
from hookd.clients.opencode.other_plugins import CALL_HOOKS, CONFIG_FILE, PLUGIN_FILE, files_in, other_plugins_in
from hookd.clients.opencode.registration import NAME, config_folder
from hookd.clients.switches import SettingsFault, Switches, TextOf, is_recorded, moves_home
from hookd.host import Host
from hookd.model.effects import Run


def is_pure(variables: Mapping[str, str]) -> bool:
    """Whether they tell OpenCode to load no plug-in. A value that is not known counts."""
    return variables.get("OPENCODE_PURE", "").lower() not in ("", "0", "false", "no", "n", "off")


class OpenCodeSwitches(Switches):
    programs = ("opencode",)
    endings = (".js", ".ts", ".json", ".jsonc")
    telltale = re.compile(rf"""{CALL_HOOKS.pattern}|["'.]plugins?\b(?!/)|https?://\S*\.[jt]s\b""")

    def is_named_like_settings(self, path: str) -> bool:
        return bool(PLUGIN_FILE.search(path) or CONFIG_FILE.search(path))

    def faults_beside_entries(self, path: str, text: str) -> list[SettingsFault]:
        """No text but the plug-in's own switches it off."""
        return []

    def faults(self, path: str, text: str, earlier: str, host: Host) -> list[SettingsFault]:
        if self.holds_entries(path, earlier, host):
            if not text:
                return [SettingsFault("hookd's plug-in is gone")]
            is_whole = text in (plugin_text(), earlier)
            return [] if is_whole else [SettingsFault("the plug-in is not the one that `hookd install` writes")]
        if text == earlier:  # So every change to another plug-in adds a fault.
            return []
        known = other_plugins_in(path, earlier) if CONFIG_FILE.search(path) else []
        return [SettingsFault(cause, stops_hookd=False) for cause in other_plugins_in(path, text) if cause not in known]

    def holds_entries(self, path: str, text: str, host: Host) -> bool:
        return is_recorded(path, NAME, host)

    def ways_of_skipping_hooks(self, run: Run, host: Host, text_of: TextOf) -> Iterator[str]:
        words, variables = run.arguments[1:], dict(run.variables)
        if not {"--help", "-h", "--version", "-v"}.isdisjoint(words):
            return
        if any(word.partition("=")[0] == "--pure" and word != "--pure=false" for word in words):
            yield "--pure"
        if is_pure(variables):
            yield "OPENCODE_PURE"
        if moves_home(run, host):
            yield "HOME"
        if (folder := variables.get("XDG_CONFIG_HOME")) is not None:
            chosen = host.resolve(
                f"{folder}/opencode" if folder else f"{host.places.home}/.config/opencode", run.folder
            )
            if chosen != host.files.resolve(config_folder(host.places)):
                yield "XDG_CONFIG_HOME"
        yield from (f"the plug-ins in {name}" for name in _adding_plugins(run, host, text_of))


def _adding_plugins(run: Run, host: Host, text_of: TextOf) -> Iterator[str]:
    """The variables that bring more plug-ins into the session."""
    for name, value in run.variables:
        texts: list[tuple[str, str | None]] = []
        if name == "OPENCODE_CONFIG_CONTENT":
            texts = [("/opencode.json", value)]
        elif name == "OPENCODE_CONFIG" and value:
            texts = [("/opencode.json", text_of(host.resolve(value, run.folder)))]
        elif name == "OPENCODE_CONFIG_DIR" and value:
            texts = [(path, text_of(path)) for path in files_in(host.resolve(value, run.folder), host)]
        if any(other_plugins_in(path, text or "") for path, text in texts):
            yield name


SWITCHES = OpenCodeSwitches()
