"""What in one of Claude Code's settings files keeps it from calling hookd."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from hookd.clients.claude.registration import NAME
from hookd.clients.claude.settings.entries import groups_for
from hookd.clients.claude.settings.schema import Object, invalid_values
from hookd.clients.hook_files import Registered, own_entries, parse
from hookd.clients.switches import SettingsFault, is_recorded
from hookd.host import Host
from hookd.model.text import shorten
from hookd.store.installed.own import own

SWITCHES = ("disableAllHooks", "allowManagedHooksOnly")
HOOKLESS_VARIABLES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
# The client puts the first before a hook's command. Bash as /bin/sh obeys the next two, and glibc's loader the last.
SHELL_VARIABLES = re.compile(r"CLAUDE_CODE_SHELL_PREFIX|SHELLOPTS|BASH_FUNC_\S+|LD_TRACE_LOADED_OBJECTS")
DEFAULT_TIMEOUT_SECONDS = 600

_MATCHES_ALL = (None, "", "*", ".*")
_NARROWING_KEYS = ("if", "async", "asyncRewake", "once")
_FIXED_KEYS = ("type", "command", "args", "url", "onFailure")
_ANY_ENTRY: Registered = (None, {})


def is_on(value: object) -> bool:
    """As the client reads a variable."""
    return str(value).strip().lower() in ("1", "true", "yes", "on")


def hookless_variables(variables: object) -> list[str]:
    """Those that are on, in an environment or in whatever a settings file has under `env`."""
    return [name for name in HOOKLESS_VARIABLES if isinstance(variables, Mapping) and is_on(variables.get(name))]


def shell_variables(variables: object) -> list[str]:
    """Those under a settings file's `env` that can keep the shell from running a hook's command, or finding hookd."""
    names = variables if isinstance(variables, Mapping) else ()
    return [name for name in names if name == "HOME" or SHELL_VARIABLES.fullmatch(name)]


def expected_entries(path: str, text: str, host: Host) -> dict[str, list[Registered]]:
    """By event: what `hookd install` wrote in this file, or else what someone has copied into it."""
    hooks: Mapping[str, Any] = {}
    if (record := own(host).record) and is_recorded(path, NAME, host):
        hooks = groups_for(record)
    else:
        with suppress(ValueError, RecursionError):
            hooks = parse(text).get("hooks", {})
    return {event: entries for event, groups in hooks.items() if (entries := own_entries(groups))}


def faults_of(text: str, expected: Mapping[str, list[Registered]]) -> list[SettingsFault]:
    def dropping(cause: str) -> list[SettingsFault]:
        fault = SettingsFault(f"{shorten(cause, 120)}, so Claude Code drops every hook in the file", bool(expected))
        return [fault] if expected or '"hooks"' in text else []

    try:
        values = parse(text)
    except (ValueError, RecursionError) as error:
        # Without its position, the fault is still the same one after an edit further up.
        return dropping(f"it does not parse ({getattr(error, 'msg', error)})")
    variables = values.get("env")
    faults = [SettingsFault(f"`{key}` switches hooks off") for key in SWITCHES if values.get(key) is True]
    faults += (SettingsFault(f"`env.{name}` switches hooks off") for name in hookless_variables(variables))
    faults += (SettingsFault(f"`env.{name}` can keep hooks from running") for name in shell_variables(variables))
    faults += (fault for cause in invalid_values(values) for fault in dropping(cause))
    for event, entries in expected.items():
        present = own_entries(values.get("hooks", {}).get(event))
        for wanted in entries or [_ANY_ENTRY]:
            faults += (SettingsFault(f"hookd's {event} entry {way}") for way in _shortfall(present, wanted))
    return list(dict.fromkeys(faults))


def _shortfall(present: list[Registered], wanted: Registered) -> list[str]:
    """The weaknesses of the entry that comes nearest to the wanted one."""
    return min((list(_weaknesses(found, wanted)) for found in present), key=len, default=["is missing"])


def _weaknesses(found: Registered, expected: Registered) -> Iterator[str]:
    (matcher, entry), (wanted_matcher, wanted) = found, expected
    if matcher not in (*_MATCHES_ALL, wanted_matcher):
        yield f"is limited by the matcher {shorten(repr(matcher), 40)}"
    keys = [key for key in _NARROWING_KEYS if entry.get(key)]
    keys += (key for key in _FIXED_KEYS if key in wanted and entry.get(key) != wanted[key])
    if wanted and "args" in entry and "args" not in wanted:  # The client would take the command for a program's name.
        keys.append("args")
    if entry.get("shell", "bash") != "bash":
        keys.append("shell")
    if _seconds(entry) < _seconds(wanted):
        keys.append("timeout")
    yield from (f"has `{key}` set to {shorten(repr(entry.get(key)), 40)}" for key in keys)
    if "headers" in wanted and entry.get("headers") != wanted["headers"]:
        yield "has other `headers`"


def _seconds(entry: Object) -> float:
    """The client skips a hook whose timeout is not a number."""
    timeout = entry.get("timeout", DEFAULT_TIMEOUT_SECONDS)
    return timeout if isinstance(timeout, int | float) else 0
