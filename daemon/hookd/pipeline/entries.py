"""Findings, turned into ledger entries."""

from hookd.analysis.env_files import env_secrets
from hookd.analysis.redaction import shape_of_call, stored_message, without_values
from hookd.engine.verdict import Verdict
from hookd.host import Host
from hookd.host.stamps import Stamp, stamp_of
from hookd.model.caching import BoundedDict
from hookd.model.events import Event, RunShell
from hookd.model.findings import Finding
from hookd.model.paths import is_within
from hookd.model.text import printable, shorten
from hookd.store.ledger import FORMAT_VERSION, PROJECT_FOLDER, Entry, Line, timestamp

MAX_PATH_CHARACTERS = 4096
MAX_COMMAND_CHARACTERS = 2000

_tracked = BoundedDict[str, tuple[Stamp, bool]](256)


def entries_for(verdict: Verdict, event: Event, host: Host) -> dict[str, Entry]:
    """By id."""
    decisions = [(finding, finding.decision.value) for finding in verdict.findings]
    decisions += [(finding, "paused") for finding in verdict.paused]
    decisions += [(finding, "allowed") for finding in verdict.allowed]
    return {finding.id: entry_for(finding, decision, event, host) for finding, decision in decisions}


def entry_for(finding: Finding, decision: str, event: Event, host: Host) -> Entry:
    """Choosing its ledger may take git."""
    host.budget.check()
    project, has_ledger = ledger_project(finding.path, host)
    shape = shape_of_call(event)
    path = finding.path and shape.path(finding.path[: MAX_PATH_CHARACTERS * 2], project)
    secrets = env_secrets(host)
    command = shorten(without_values(shape.command, secrets), MAX_COMMAND_CHARACTERS)
    line = Line(
        v=FORMAT_VERSION,
        id=finding.id,
        time=timestamp(),
        session=event.session,
        agent=event.agent or None,
        event=event.name,
        tool=event.tool or None,
        rule=finding.rule,
        decision=decision,
        project=printable(project),
        path=path and printable(shorten(path, MAX_PATH_CHARACTERS)),
        command=command if isinstance(event.request, RunShell) else None,
        message=without_values(stored_message(finding, event), secrets),
        client=host.client.name if event.session else None,
    )
    return Entry(line, project if has_ledger else None)


def ledger_project(about: str | None, host: Host) -> tuple[str, bool]:
    """The project that a finding about that path belongs to, and whether that keeps a ledger of its own."""
    for path in filter(None, (about, host.cwd)):
        profile_folder, checkout = host.profile_folder(path), host.checkout_of(path)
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
