"""Findings, turned into ledger entries."""

from hookd.analysis.redaction import shape_of_call
from hookd.host import Host
from hookd.host.stamps import Stamp, stamp_of
from hookd.model.caching import BoundedDict
from hookd.model.events import Event, RunShell
from hookd.model.findings import Finding
from hookd.model.paths import is_within
from hookd.model.places import PROFILE_NAME
from hookd.model.text import printable, shorten
from hookd.store.ledger import FORMAT_VERSION, PROJECT_FOLDER, Entry, Line, new_id, timestamp

MAX_TEXT_CHARACTERS = 4096
MAX_COMMAND_CHARACTERS = 2000
MAX_NAMED_PATHS = 20

_tracked = BoundedDict[str, tuple[Stamp, bool]](256)


def entry_for(finding: Finding, event: Event, host: Host | None = None) -> Entry:
    """Without a host the entry goes to the state folder."""
    if host:
        host.budget.check()
    project, is_own = _project(finding, host) if host else (event.cwd, False)
    shape = shape_of_call(event)
    path = finding.path and shape.path(finding.path[: MAX_TEXT_CHARACTERS * 2], project)
    line = Line(
        v=FORMAT_VERSION,
        id=new_id(),
        time=timestamp(),
        session=event.session,
        agent=event.agent or None,
        event=event.name,
        tool=event.tool or None,
        rule=finding.rule,
        decision=finding.decision,
        project=printable(project),
        path=path and printable(shorten(path, MAX_TEXT_CHARACTERS)),
        command=shorten(shape.command, MAX_COMMAND_CHARACTERS) if isinstance(event.request, RunShell) else None,
        message=stored_message(finding, event),
    )
    return Entry(line, project if is_own else None)


def stored_message(finding: Finding, event: Event) -> str:
    message = shape_of_call(event).message(finding.message[: MAX_TEXT_CHARACTERS * 2], finding.paths[:MAX_NAMED_PATHS])
    return printable(shorten(message, MAX_TEXT_CHARACTERS))


def _project(finding: Finding, host: Host) -> tuple[str, bool]:
    """The project that a finding belongs to, and whether that keeps a ledger of its own."""
    for path in filter(None, (finding.path, host.cwd)):
        profile_folder, checkout = host.folder_with(PROFILE_NAME, path), host.checkout_of(path)
        if profile_folder and checkout and is_within(profile_folder, checkout):
            main = host.main_checkout(checkout)
            return main, not _is_ledger_tracked(main, host)
        if profile_folder and not checkout:
            return profile_folder, True
    return host.main_checkout(host.project_of(host.cwd)), False


def _is_ledger_tracked(checkout: str, host: Host) -> bool:
    index = stamp_of(host.files.status(f"{host.git_folder(checkout)}/index"))
    stamp, is_tracked = _tracked.get(checkout, ((), False))
    if stamp != index:
        is_tracked = bool(host.git.names(checkout, "ls-files", "--", PROJECT_FOLDER))
        _tracked[checkout] = (index, is_tracked)
    return is_tracked
