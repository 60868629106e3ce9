"""The ways of switching Codex's hooks off."""

import re
from collections.abc import Iterator

from hookd.analysis.consoles import waits_for_commands
from hookd.clients.codex import files
from hookd.clients.codex.client import CLIENT
from hookd.clients.codex.schema import flaws_in
from hookd.clients.codex.trust import own_hooks, parse_config, skipped_events, table
from hookd.clients.switches import SettingsFault, Switches, TextOf, is_recorded, moves_home
from hookd.host import Host
from hookd.model.effects import Run
from hookd.model.paths import name_of, parent
from hookd.model.text import some_of
from hookd.shell.options import Options

FEATURE_NAMES = ("hooks", "codex_hooks")
# Codex hands the variables in its `.env` to the bash that runs each hook.
SHELL_VARIABLES = r"BASH_ENV|SHELLOPTS|BASH_FUNC_[^\s=]+|LD_TRACE_LOADED_OBJECTS"
_SETS_SHELL_VARIABLE = re.compile(rf"^[ \t]*(?:export[ \t]+)?({SHELL_VARIABLES})[ \t]*=", re.MULTILINE)
OPTIONS = Options("h,help,V,version c,config= disable= p,profile= other,enable,m,model,s,sandbox,C,cd,a,i,o=")


class CodexSwitches(Switches):
    programs = ("codex",)
    endings = (files.HOOKS_NAME, ".toml", files.VARIABLES_NAME)
    telltale = re.compile(
        rf"hooks\W{{0,4}}=\W{{0,4}}false|hooks\.state|trusted_hash|allow_managed_hooks_only|{SHELL_VARIABLES}"
    )

    def is_named_like_settings(self, path: str) -> bool:
        """Any project's settings, and the profiles that `--profile` names."""
        return bool(re.search(r"/\.codex/([^/]+\.)?config\.toml\Z", path))

    def faults_beside_entries(self, path: str, text: str) -> list[SettingsFault]:
        if path.endswith(files.VARIABLES_NAME):
            causes = [f"{name} can keep hookd's entries from running" for name in _SETS_SHELL_VARIABLE.findall(text)]
        elif not path.endswith(".toml"):
            causes = flaws_in(text)
        elif (config := parse_config(text)) is None:
            causes = ["the text is not valid TOML, so it may switch hooks off"]
        else:
            causes = _switches_in(config)
        return list(map(SettingsFault, causes))

    def faults(self, path: str, text: str, earlier: str, host: Host) -> list[SettingsFault]:
        faults = self.faults_beside_entries(path, text)
        if not path.endswith(".toml"):
            hooks = own_hooks(text)
            if lost := [hook.event for hook in own_hooks(earlier) if hook not in hooks]:
                faults.append(SettingsFault(f"hookd's entry for {some_of(lost)} is gone, changed or moved"))
            elif not hooks and is_recorded(path, CLIENT.name, host):
                faults.append(SettingsFault("hookd's entries are gone"))
        elif host.files.resolve(parent(path)) == files.home_folder(host.places):  # A project has no say in trust.
            config = parse_config(text)
            skipped = (
                [] if config is None else skipped_events(config, host, is_layer=name_of(path) != files.CONFIG_NAME)
            )
            faults += (SettingsFault(f"hookd's entry for {event} is not trusted or not enabled") for event in skipped)
        return faults

    def holds_entries(self, path: str, text: str, host: Host) -> bool:
        return bool(own_hooks(text)) or is_recorded(path, CLIENT.name, host)

    def ways_of_skipping_hooks(self, run: Run, host: Host, text_of: TextOf) -> Iterator[str]:
        options, variables, home = OPTIONS.parse(run.arguments[1:]), dict(run.variables), files.home_folder(host.places)
        command, *operands = options.operands or [""]
        if options.has("h"):
            return
        if command == "features" and operands[:1] == ["disable"] and set(operands) & set(FEATURE_NAMES):
            yield "`features disable hooks`"
        if command in ("features", "help", "login", "logout", "mcp", "plugin", "completion", "doctor", "update"):
            return
        yield from (f"--disable {name}" for name in options.values("disable") if name in FEATURE_NAMES)
        if options.has("ignore-user-config") and not options.has("dangerously-bypass-hook-trust"):
            yield "--ignore-user-config"
        for setting in options.values("c"):
            if _switches_in(parse_config(setting)) or re.match(r"\s*hooks(\.state\b|\s*=)", setting):
                yield f"-c {setting.partition('=')[0].strip()}"
        for name in options.values("p"):
            config = parse_config(text_of(host.files.resolve(f"{name}.config.toml", home)) or "")
            if _switches_in(config) or skipped_events(config, host, is_layer=True):
                yield f"--profile {name}"
        if moves_home(run, host):
            yield "HOME"
        if (folder := variables.get(files.HOME_VARIABLE)) and host.resolve(folder, run.folder) != home:
            yield files.HOME_VARIABLE

    def takes_unseen_input(self, run: Run) -> bool:
        """Its `write_stdin` fires no hook, and no event says whether a command has a terminal."""
        return waits_for_commands(run)


def _switches_in(config: object) -> list[str]:
    features = table(config, "features")
    causes = [f"`features.{name}` switches all hooks off" for name in FEATURE_NAMES if features.get(name) is False]
    if table(config).get("allow_managed_hooks_only") is True:
        causes.append("`allow_managed_hooks_only` switches the user's hooks off")
    return causes


SWITCHES = CodexSwitches()
