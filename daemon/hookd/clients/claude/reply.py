"""Findings, turned into what the hook prints. hookd never answers `allow`: that would skip the user's own prompt."""

from collections.abc import Sequence
from typing import Any

import msgspec

from hookd.clients import messages
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Context, Decision, Finding, strictest

_TAKES_CONTEXT = frozenset({"PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart"})


def encode_reply(
    event: Event, findings: Sequence[Finding], contexts: Sequence[Context] = (), response: object = None
) -> bytes:
    """`response` takes the place of the tool's own."""
    if not findings and not contexts and response is None:
        return b""
    decision = strictest(findings)
    for_model, for_user = messages.for_model(findings), messages.for_user(findings)
    if event.is_attended and _shows_reason(event, decision):
        for_user = messages.text_of([finding for finding in findings if finding.audience is Audience.USER])
    reply: dict[str, Any] = {}
    specific: dict[str, object] = {}
    warnings = ""
    if decision in (Decision.ASK, Decision.DENY) and event.moment is Moment.BEFORE_CALL:
        specific = {"permissionDecision": decision, "permissionDecisionReason": for_model}
    elif decision is Decision.DENY:
        reply = {"decision": "block", "reason": for_model}
    elif event.name not in _TAKES_CONTEXT:
        for_user = messages.text_of(findings)
    else:
        warnings = for_model
    if (warnings or contexts) and event.name in _TAKES_CONTEXT:
        specific["additionalContext"] = messages.context_text(warnings, contexts)
    if response is not None:
        specific["updatedToolOutput"] = response
    if specific:
        reply["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    if for_user:
        reply["systemMessage"] = f"hookd: {for_user}"
    return msgspec.json.encode(reply)


def _shows_reason(event: Event, decision: Decision | None) -> bool:
    """Whether the interactive UI shows the person what the model is told."""
    if event.moment is Moment.BEFORE_CALL:
        return decision in (Decision.ASK, Decision.DENY)
    return decision is Decision.DENY and event.name == "PostToolUse" and not event.agent
