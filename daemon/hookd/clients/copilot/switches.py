"""The ways of switching Copilot CLI's hooks off."""

import re
from collections.abc import Iterator

from hookd.clients.copilot.client import PROJECT_FILES
from hookd.clients.copilot.registration import HOME_VARIABLE, HOOK_FILE, NAME, config_folder, hook_file_text
from hookd.clients.jsonc import values_in
from hookd.clients.switches import SettingsFault, Switches, TextOf, is_recorded, moves_home
from hookd.host import Host
from hookd.model.effects import Run
from hookd.model.text import shorten
from hookd.shell.options import Options

_OPTIONS = Options("h,help v,version p,prompt= i,interactive= config-dir=")


class CopilotSwitches(Switches):
    programs = ("copilot",)
    endings = (".json",)
    telltale = re.compile("disableAllHooks|disabledHooks")

    def is_named_like_settings(self, path: str) -> bool:
        return path.endswith(tuple(f"/{name}" for name in PROJECT_FILES))

    def faults_beside_entries(self, path: str, text: str) -> list[SettingsFault]:
        values, faults = values_in(text), []
        if values.get("disableAllHooks") is True:
            faults.append(SettingsFault("`disableAllHooks` switches hooks off"))
        keys = values.get("disabledHooks")
        for key in keys if isinstance(keys, list) else ():  # Each is a digest, which does not tell whose hook it is.
            cause = f"`disabledHooks` switches off {shorten(repr(key), 80)}, which may be a hook of hookd's"
            faults.append(SettingsFault(cause, stops_hookd=False))
        return faults

    def faults(self, path: str, text: str, earlier: str, host: Host) -> list[SettingsFault]:
        """hookd's own file has to stay as it is: a comment or a byte-order mark makes the client drop all of it."""
        faults = self.faults_beside_entries(path, text)
        if self.holds_entries(path, earlier, host):
            if not text:
                faults.append(SettingsFault("hookd's entries are missing"))
            elif text not in (earlier, hook_file_text()):
                faults.append(SettingsFault("hookd's own file is not as `hookd install` writes it"))
        return faults

    def holds_entries(self, path: str, text: str, host: Host) -> bool:
        return is_recorded(path, NAME, host)

    def ways_of_skipping_hooks(self, run: Run, host: Host, text_of: TextOf) -> Iterator[str]:
        options, variables = _OPTIONS.parse(run.arguments[1:]), dict(run.variables)
        if options.has("h", "v") or run.arguments[1:2] in (("help",), ("version",)):
            return
        if moves_home(run, host):
            yield "HOME"
        usual = host.files.resolve(f"{config_folder(host.places)}/{HOOK_FILE}")
        for way, folder in (
            ("--config-dir", options.value("config-dir")),
            (HOME_VARIABLE, variables.get(HOME_VARIABLE)),
        ):
            path = host.resolve(f"{folder}/{HOOK_FILE}", run.folder) if folder else usual
            if path != usual and not is_recorded(path, NAME, host):
                yield way


SWITCHES = CopilotSwitches()
