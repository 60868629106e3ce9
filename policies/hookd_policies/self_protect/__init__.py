"""The agent cannot switch hookd off. This is on by default, and stays on during a pause.

| Protected | Stopped | Passes |
|---|---|---|
| hookd's state, ledgers, shim, units, socket and installed code | `rm -rf .harness` | Every read; a source checkout |
| Profiles and user settings | An edit that loosens one, or may: `ask` | An edit that only tightens one |
| hookd's commands and process | `hookd pause 1h`, `pkill -f hookd` | `hookd status`, `explain`, `freeze` |
| Each guarded client's settings | `disableAllHooks`, removing hookd's entries, an invalid value | Unrelated edits |

A replacement across the project that also meets a word in the ledger gets a warning.

A profile that is loosened or removed during a call stays in force as it was until you run `hookd trust`, unless git
checked it out or you said yes to that very Edit or Write at a prompt. A yes never counts for lint, gates or plug-ins.
A change to Claude Code's settings that would stop hookd is vetoed for the running session.
"""

from collections.abc import Iterator

from hookd.api import Call, Finding, Moment, Settings, policy
from hookd.model.findings import Approve, Hold

from . import client_settings, commands, own_files, plugins, profiles

NAME = "self-protect"


@policy(NAME, default=True)
def self_protect(call: Call, settings: Settings) -> Iterator[Finding]:
    yield from commands.before(call)
    yield from commands.unseen_input(call)
    if call.may_write:
        yield from own_files.before(call)
        yield from profiles.before(call)
        yield from plugins.before(call)
        yield from client_settings.before(call)
    for change in call.tree_changes:
        yield from own_files.cleaned(change, call)
        yield from profiles.cleaned(change, call)


@policy(NAME, at=Moment.CHANGE_SEEN)
def afterwards(call: Call, settings: Settings) -> Iterator[Finding | Hold | Approve]:
    yield from profiles.afterwards(call)
    yield from client_settings.afterwards(call)


@policy(NAME, at=Moment.SESSION_START)
def at_session_start(call: Call, settings: Settings) -> Iterator[Finding]:
    return client_settings.at_session_start(call)


@policy(NAME, at=Moment.SETTINGS_CHANGE)
def veto(call: Call, settings: Settings) -> Iterator[Finding]:
    return client_settings.veto(call)
