"""A client's settings may change in any way that leaves hookd called."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hookd import clients
from hookd.api import Action, Audience, Call, Decision, FileEffect, Finding, Unknown
from hookd.clients.switches import SettingsFault, guarded_clients
from hookd.config.earlier import texts_before
from hookd.model.paths import parent
from hookd.model.text import some_of

from .reach import changes_reaching, is_harmless, may_reach, reaches

KEEP_HOOKS = "Other settings may be changed. If hookd is in the way, tell the user."

_REMOVES_ENTRIES = re.compile(r"hookd|\b(del|delete|delpaths|pop)\b[^;\n]{0,30}\bhooks\b|\.hooks *\|?= *(\{\}|null)")


def before(call: Call) -> Iterator[Finding]:
    for name in guarded_clients(call.host):
        yield from _ClientSettings(name, call).before()


def afterwards(call: Call) -> Iterator[Finding]:
    for name in guarded_clients(call.host):
        yield from _ClientSettings(name, call).afterwards()


def at_session_start(call: Call) -> Iterator[Finding]:
    """Warn once of the faults that a session starts with. They are the user's choice, and are never vetoed."""
    if call.event.compacted or call.host.client.name not in guarded_clients(call.host):
        return
    settings = _ClientSettings(call.host.client.name, call)
    for path in filter(call.covers, settings.files()):
        yield from (_startup_warning(path, fault) for fault in settings.faults_now(path))


def veto(call: Call) -> Iterator[Finding]:
    settings = _ClientSettings(call.host.client.name, call)
    path, resolve = call.event.settings_file, call.host.files.resolve
    path = next((each for each in settings.files([path]) if resolve(each) == resolve(path)), "")
    if path and call.covers(path):
        faults = [fault for fault in settings.faults_now(path) if not call.was_told(_startup_warning(path, fault))]
        if faults:
            remedy = "This session keeps its earlier settings, but a new one would not. Mend the file."
            yield Finding(path, f"{call.show(path)} changed: {_causes(faults)}", remedy, audience=Audience.BOTH)


class _ClientSettings:
    """The files of one client, which need not be the one that makes the call."""

    def __init__(self, name: str, call: Call) -> None:
        self._client = clients.client(name)
        self._switches = clients.switches_of(name)
        self._call = call

    def files(self, named: Iterable[str] = ()) -> list[str]:
        """Those of a session here, and those among `named` that matter to any other."""
        others = filter(self._switches.is_named_like_settings, named)
        return list(dict.fromkeys([*self._client.settings_files(self._call.host), *others]))

    def before(self) -> Iterator[Finding]:
        call, endings = self._call, self._switches.endings
        changes = [change for change in call.changes if may_reach(change, endings)]
        unknowns = [(u, path) for u in call.unknowns for path in (u.target or "", *u.paths) if path.endswith(endings)]
        if not changes and not unknowns:
            return
        named = [path for change in changes for path in (change.path, change.alias) if path]
        for path in self.files([*named, *(path for _, path in unknowns)]):
            spellings = (path, call.host.files.resolve(path))
            own = [c for c in changes_reaching(spellings, endings, call) if not is_harmless(c, parent(path), call)]
            if own and call.covers(path):
                yield from self._judge(path, own)
            for unknown, given in unknowns:
                if given in spellings and call.covers(path):
                    yield from self._judge_unknown_result(path, unknown)

    def afterwards(self) -> Iterator[Finding]:
        call = self._call
        changes = call.observed()
        for path, old in texts_before(self.files(change.path for change in changes), changes, call.host).items():
            if faults := self._added_faults(path, old, self._text(path)):
                own = [change for change in changes if change.path in (path, call.host.files.resolve(path))]
                remedy = "New sessions will start like that. Take that part of the change back, and tell the user."
                decision = Decision.DENY if _stop_hookd(faults) else Decision.WARN
                yield Finding(path, f"{call.blame(own)}: {_causes(faults)}", remedy, decision, audience=Audience.BOTH)

    def faults_now(self, path: str) -> list[SettingsFault]:
        faults = self._switches.faults(path, self._text(path), "", self._call.host)
        return [fault for fault in faults if fault.stops_hookd]

    def _judge(self, path: str, changes: list[FileEffect]) -> Iterator[Finding]:
        call, last = self._call, changes[-1]
        spelling = path if reaches(last, path) else call.host.files.resolve(path)
        text = "" if last.action is Action.CHANGE_MODE else call.results.text(spelling)
        if text is None:
            yield from self._judge_unknown_result(path, last)
        elif faults := self._added_faults(path, self._text(path), text):
            decision = Decision.DENY if _stop_hookd(faults) else Decision.ASK
            yield Finding(path, f"{call.describe(last, [path])}: {_causes(faults)}", KEEP_HOOKS, decision)

    def _judge_unknown_result(self, path: str, effect: FileEffect | Unknown) -> Iterator[Finding]:
        """Ask if the call's own words suggest that it disables hookd. Otherwise the check afterwards decides."""
        call, host = self._call, self._call.host
        words = [word for run in call.runs for word in (*run.arguments, run.input or "")] or [str(call.event.request)]
        text = "\n".join(words)
        for folder in (host.project_of(host.cwd), host.places.home):
            text = text.replace(f"{folder}/", "/")  # its name may be "hookd"
        found = self._switches.telltale.search(text)
        if not found and self._switches.holds_entries(path, self._text(path), host):
            found = _REMOVES_ENTRIES.search(text)
        if found:
            problem = f"{call.describe(effect, [path])}, and mentions `{found[0]}`"
            remedy = f"Make the change with {host.client.tools.edit}, so that the result can be checked."
            yield Finding(path, problem, remedy, Decision.ASK, certain=False)

    def _added_faults(self, path: str, old: str, new: str) -> list[SettingsFault]:
        host = self._call.host
        host.budget.before_processing(len(old) + len(new))
        known = self._switches.faults(path, old, old, host)
        return [fault for fault in self._switches.faults(path, new, old, host) if fault not in known]

    def _text(self, path: str) -> str:
        files = self._call.host.files
        return files.read_text(files.resolve(path)) or ""


def _startup_warning(path: str, fault: SettingsFault) -> Finding:
    return Finding(path, f"in {path}, {fault.cause}", decision=Decision.WARN, audience=Audience.USER, once=True)


def _stop_hookd(faults: Sequence[SettingsFault]) -> bool:
    return any(fault.stops_hookd for fault in faults)


def _causes(faults: Sequence[SettingsFault]) -> str:
    return some_of([fault.cause for fault in faults], shown=2)
