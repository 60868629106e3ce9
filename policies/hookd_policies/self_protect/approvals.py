"""A person's yes to an Edit or Write of a settings file counts as `hookd trust` in that one change.

The prompt shows a diff, so the yes covers nothing that was held or waiting before it. Tables that run code are left to
`hookd trust`, which shows them whole.
"""

from collections.abc import Iterator

from hookd.analysis.results import digest_of_change
from hookd.api import Call
from hookd.config.document import Document, Table
from hookd.config.earlier import texts_before
from hookd.config.records import load_trust
from hookd.model.findings import Approve
from hookd.model.observed import Question
from hookd_policies.self_protect.loosening import parse


def approved_by_a_yes(call: Call) -> Iterator[Approve]:
    own, host, rule = call.observation.own, call.host, call.rule.name
    questions = own.questions if own else frozenset()
    settings_files = {layer.path for layer in call.layers}
    asked = [question.path for question in questions if question.rule == rule and question.path in settings_files]
    if not asked or host.client.may_answer_for_user(host):
        return
    held = load_trust(host.places).held
    for path, earlier in texts_before(asked, call.observation.changes, host).items():
        text = host.files.read_text(host.files.resolve(path))
        if text is None or path in held or Question(rule, path, digest_of_change(earlier, text)) not in questions:
            continue
        old, new = parse(earlier, path, host), parse(text, path, host)
        if old and new and not (old.faults or new.faults) and (approval := _approval(path, old, new, call)):
            yield approval


def _approval(path: str, old: Document, new: Document, call: Call) -> Approve | None:
    added = [table for table in new.tables if table not in old.tables]
    if any(_runs_code(table) and table not in new.tables for table in old.tables):
        return None
    if path == call.host.places.user_settings:  # Nothing in them waits, so a new gate would run at once.
        return None if any(map(_runs_code, added)) else Approve(path, {})
    was_waiting = {table.name for layer, table in call.plan.waiting if layer.path == path and layer.is_held}
    approved = (table for table in added if not _runs_code(table) and table.name not in was_waiting)
    return Approve(path, {table.name: table.to_approve for table in approved if table.to_approve})


def _runs_code(table: Table) -> bool:
    """Lint, gates and the policies of plug-ins."""
    return table.policy.runs_programs or bool(table.policy.origin)
