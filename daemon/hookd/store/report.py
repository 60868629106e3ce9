"""Sessions and pauses as `hookd status` shows them."""

import time
from typing import Any

from hookd.model.findings import Decision
from hookd.model.session import Fact, Session
from hookd.model.text import printable
from hookd.store.pauses import PauseScope


def describe_session(session: Session, default_client: str) -> dict[str, Any]:
    summary = session.summary
    reads: dict[str, set[str]] = {}
    for known in session.facts:
        if known.fact is Fact.READ:
            reads.setdefault(known.agent, set()).add(printable(known.subject))
    return {
        "id": summary.id,
        "client": summary.client or default_client,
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


def describe_pause(scope: PauseScope, until: float) -> dict[str, Any]:
    return {"project": printable(scope.project) or None, "session": scope.session or None, "until": until}


def pause_phrase(described: dict[str, Any]) -> str:
    """Such as "paused in /srv/shop until 14:05:00"."""
    scope = PauseScope(described["project"] or "", described["session"] or "")
    return f"paused{scope.phrase} until {time.strftime('%H:%M:%S', time.localtime(described['until']))}"
