"""Sessions as `hookd status` shows them."""

from typing import Any

from hookd.model.findings import Decision
from hookd.model.session import Fact, Session
from hookd.model.text import printable


def describe_session(session: Session) -> dict[str, Any]:
    summary = session.summary
    reads: dict[str, set[str]] = {}
    for known in session.facts:
        if known.fact is Fact.READ:
            reads.setdefault(known.agent, set()).add(printable(known.subject))
    return {
        "id": summary.id,
        "project": summary.project,
        "started": summary.started,
        "last_seen": summary.last_seen,
        "last_event": summary.last_event,
        "ended": summary.ended,
        "files_read": sorted(reads.get("", ())),
        "subagents": [
            {"id": agent, "type": summary.subagents.get(agent, ""), "files_read": sorted(reads.get(agent, ()))}
            for agent in dict.fromkeys([*summary.subagents, *reads])
            if agent
        ],
        "decisions": {decision.value: summary.decisions.get(decision, 0) for decision in reversed(Decision)},
    }
