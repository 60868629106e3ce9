"""Gathers one session's calls and ledger entries for `report --session ID --html FILE`."""

import os

from hookd.analysis.env_files import secrets_of_projects
from hookd.cli.history import open_history, selected_calls
from hookd.journal.history import Selection
from hookd.model.errors import HookdError
from hookd.model.text import counted
from hookd.reports.ledgers import Filter, Ledgers
from hookd.reports.session import session_page
from hookd.setup.install import calling


def page_for(ledgers: Ledgers, wanted: Filter) -> tuple[str, str]:
    """The page, and what it holds in a few words. A session is looked for in every project."""
    paths = () if wanted.path is None else (os.path.normpath(os.path.join(ledgers.checkout, wanted.path)),)
    selection = Selection(session=wanted.session, since=wanted.since, paths=paths, skips_folders=True)
    with open_history() as history:
        calls = [call for call in reversed(selected_calls(history, selection)) if call.time < wanted.until]
        known = (calling.status(ledgers.places, wanted.session) or {"sessions": []})["sessions"]
        if not ledgers.file:
            ledgers = Ledgers(everywhere=True)
            # The list of all projects is saved only now and then, so it may lack one that is new.
            projects = {*(call.project.root for call in calls), *(one["project"] for one in known)}
            ledgers.include(map(ledgers.host.main_checkout, projects))
        found = [(row, source) for source in ledgers.sources for row in ledgers.rows(source, wanted)]
        sessions = {*(call.session for call in calls), *(row.session or "" for row, _ in found)}
        if not (sessions or known):
            raise HookdError(f"nothing is recorded for a session {wanted.session!r}. `hookd changes` lists the ids.")
        if len(sessions) > 1 and wanted.session not in sessions:
            raise HookdError(f"several sessions have an id that starts with {wanted.session!r}. Give more of it.")
        session = sessions.pop() if len(sessions) == 1 else wanted.session
        calls = [call for call in calls if call.session == session]
        cases = [ledgers.case(row, source.project) for row, source in found if row.session == session]
        page = session_page(
            session, calls, cases, secrets_of_projects({call.project.root for call in calls}, ledgers.host)
        )
    return page, f"the changes of {counted(len(calls), 'call')}, and {counted(len(cases), 'finding')}"
