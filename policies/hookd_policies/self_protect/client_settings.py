"""Claude Code's settings may change in any way that leaves hookd called."""

import re
from collections.abc import Iterator, Sequence

from hookd.api import Action, Audience, Call, Decision, FileEffect, Finding, Unknown
from hookd.clients.claude.settings.faults import (
    SHELL_VARIABLES,
    SettingsFault,
    added_faults,
    expected_entries,
    faults_of,
)
from hookd.clients.claude.settings.files import is_named_like_settings, settings_files
from hookd.config.earlier import texts_before
from hookd.model.paths import parent
from hookd.model.text import some_of

from .reach import changes_reaching, is_harmless, may_reach, reaches

KEEP_HOOKS = "Other settings may be changed. If hookd is in the way, tell the user."
SPELL_IT_OUT = "Make the change with Edit, so that the result can be checked."

_SWITCHES = re.compile(
    rf"disableAllHooks|allowManagedHooksOnly|CLAUDE_CODE_(SIMPLE|SAFE_MODE)\b|{SHELL_VARIABLES.pattern}"
)
_REMOVES_ENTRIES = re.compile(r"hookd|\b(del|delete|delpaths|pop)\b[^;\n]{0,30}\bhooks\b|\.hooks *\|?= *(\{\}|null)")


def before(call: Call) -> Iterator[Finding]:
    changes = [change for change in call.changes if may_reach(change, ".json")]
    unknowns = [(u, path) for u in call.unknowns for path in (u.target or "", *u.paths) if path.endswith(".json")]
    if not changes and not unknowns:
        return
    named = [path for change in changes for path in (change.path, change.alias) if path]
    named += (path for _, path in unknowns)
    for path in dict.fromkeys([*settings_files(call.host), *filter(is_named_like_settings, named)]):
        spellings = (path, call.host.files.resolve(path))
        own = [c for c in changes_reaching(spellings, ".json", call) if not is_harmless(c, parent(path), call)]
        if own and call.covers(path):
            yield from _judge(path, own, call)
        for unknown, given in unknowns:
            if given in spellings and call.covers(path):
                yield from _judge_unknown_result(path, unknown, call)


def _judge(path: str, changes: list[FileEffect], call: Call) -> Iterator[Finding]:
    last = changes[-1]
    spelling = path if reaches(last, path) else call.host.files.resolve(path)
    text = "" if last.action is Action.CHANGE_MODE else call.results.text(spelling)
    if text is None:
        yield from _judge_unknown_result(path, last, call)
    elif faults := added_faults(path, _text(path, call), text, call.host):
        decision = Decision.DENY if _stop_hookd(faults) else Decision.ASK
        yield Finding(path, f"{call.describe(last, [path])}: {_causes(faults)}", KEEP_HOOKS, decision)


def _judge_unknown_result(path: str, effect: FileEffect | Unknown, call: Call) -> Iterator[Finding]:
    """Ask if the call's own words suggest that it disables hookd. Otherwise the check afterwards decides."""
    words = [word for run in call.runs for word in (*run.arguments, run.input or "")] or [str(call.event.request)]
    text = "\n".join(words)
    for folder in (call.host.project_of(call.host.cwd), call.host.places.home):
        text = text.replace(f"{folder}/", "/")  # its name may be "hookd"
    found = _SWITCHES.search(text)
    if not found and expected_entries(path, _text(path, call), call.host):
        found = _REMOVES_ENTRIES.search(text)
    if found:
        problem = f"{call.describe(effect, [path])}, and mentions `{found[0]}`"
        yield Finding(path, problem, SPELL_IT_OUT, Decision.ASK, certain=False)


def afterwards(call: Call) -> Iterator[Finding]:
    changes = call.observed()
    named = filter(is_named_like_settings, (change.path for change in changes))
    for path, old in texts_before([*settings_files(call.host), *named], changes, call.host).items():
        if faults := added_faults(path, old, _text(path, call), call.host):
            own = [change for change in changes if change.path in (path, call.host.files.resolve(path))]
            remedy = "New sessions will start like that. Take that part of the change back, and tell the user."
            decision = Decision.DENY if _stop_hookd(faults) else Decision.WARN
            yield Finding(path, f"{call.blame(own)}: {_causes(faults)}", remedy, decision, audience=Audience.BOTH)


def at_session_start(call: Call) -> Iterator[Finding]:
    """Warn once of the faults that a session starts with. They are the user's choice, and are never vetoed."""
    if call.event.compacted:
        return
    for path in filter(call.covers, settings_files(call.host)):
        yield from (_startup_warning(path, fault) for fault in _faults_now(path, call))


def veto(call: Call) -> Iterator[Finding]:
    path, resolve = call.event.settings_file, call.host.files.resolve
    known = (each for each in settings_files(call.host) if resolve(each) == resolve(path))
    path = next(known, path if is_named_like_settings(path) else "")
    if path and call.covers(path):
        faults = [fault for fault in _faults_now(path, call) if not call.was_told(_startup_warning(path, fault))]
        if faults:
            remedy = "This session keeps its earlier settings, but a new one would not. Mend the file."
            yield Finding(path, f"{call.show(path)} changed: {_causes(faults)}", remedy, audience=Audience.BOTH)


def _startup_warning(path: str, fault: SettingsFault) -> Finding:
    return Finding(path, f"in {path}, {fault.cause}", decision=Decision.WARN, audience=Audience.USER, once=True)


def _faults_now(path: str, call: Call) -> list[SettingsFault]:
    faults = faults_of(_text(path, call), expected_entries(path, "", call.host))
    return [fault for fault in faults if fault.stops_hookd]


def _text(path: str, call: Call) -> str:
    return call.host.files.read_text(call.host.files.resolve(path)) or ""


def _stop_hookd(faults: Sequence[SettingsFault]) -> bool:
    return any(fault.stops_hookd for fault in faults)


def _causes(faults: Sequence[SettingsFault]) -> str:
    return some_of([fault.cause for fault in faults], shown=2)
