"""Findings, turned into ledger entries."""

import re

from hookd.common.caching import BoundedDict
from hookd.common.paths import is_within
from hookd.common.places import PROFILE_NAME
from hookd.common.redact import redact, redact_start
from hookd.common.text import printable, shorten
from hookd.host import Host
from hookd.host.stamps import Stamp, stamp_of
from hookd.model.events import Event, RunShell
from hookd.model.findings import Finding
from hookd.shell.syntax import without_heredoc_bodies
from hookd.state.ledger import FORMAT_VERSION, PROJECT_FOLDER, Entry, Line, new_id, timestamp

MAX_TEXT_CHARACTERS = 4096
MAX_COMMAND_CHARACTERS = 2000
# Cut generously before redacting, so that no credential loses its recognisable end.
COMMAND_HEAD_CHARACTERS = MAX_COMMAND_CHARACTERS * 4

_tracked = BoundedDict[str, tuple[Stamp, bool]](256)


def entry_for(finding: Finding, event: Event, host: Host | None = None) -> Entry:
    """Without a host the entry goes to the state folder."""
    if host:
        host.budget.check()
    project, is_own = _project(finding, host) if host else (event.cwd, False)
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
        path=finding.path and printable(redact_start(finding.path, MAX_TEXT_CHARACTERS)),
        command=_command(event.request.command) if isinstance(event.request, RunShell) else None,
        message=printable(redact_start(finding.message, MAX_TEXT_CHARACTERS)),
    )
    return Entry(line, project if is_own else None)


def _command(command: str) -> str:
    head = command[:COMMAND_HEAD_CHARACTERS]
    text = redact(without_heredoc_bodies(head) if re.search("<<(?!<)", head) else head)
    return shorten(text, MAX_COMMAND_CHARACTERS)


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
