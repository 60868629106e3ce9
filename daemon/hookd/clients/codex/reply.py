"""Findings, turned into what the hook prints.

Codex drops a whole reply that has `ask`, a refusal with no reason, or a key that it does not know for that event.
"""

from typing import Any

import msgspec

from hookd.clients import messages
from hookd.clients.payloads import response_in
from hookd.clients.results import rewritten
from hookd.model.client import Reply
from hookd.model.events import SHOWN_MOMENTS, Event, Moment
from hookd.model.findings import Audience, Decision

MASKED_HEADING = "The call ran. This is its output, with secrets masked:"


def encode_reply(event: Event, reply: Reply) -> bytes:
    for_model, for_user = messages.for_model(reply.findings), messages.for_user(reply.findings)
    reason = for_model or for_user
    fields: dict[str, Any] = {}
    specific: dict[str, str] = {}
    warnings = ""
    if event.moment is Moment.BEFORE_CALL and reply.is_refusal:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        # The person is shown the reason too.
        for_user = messages.text_of([finding for finding in reply.findings if finding.audience is Audience.USER])
    elif event.moment in (Moment.PROMPT, Moment.FINISH) and reply.decision is Decision.DENY:
        fields = {"decision": "block", "reason": reason}
    else:
        warnings = for_model
    if reply.rewrites:  # After a call, the reason for a block takes the place of the result.
        fields = {"decision": "block", "reason": _masked_result(reply)}
    if (warnings or reply.contexts) and event.moment in SHOWN_MOMENTS:
        specific["additionalContext"] = messages.context_text(warnings, reply.contexts)
    if specific:
        fields["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    if for_user and event.moment is not Moment.SESSION_END:
        fields["systemMessage"] = f"hookd: {for_user}"
    return msgspec.json.encode(fields) if fields else b""


def _masked_result(reply: Reply) -> str:
    response = rewritten(response_in(reply.body), reply.new_texts)
    return f"{MASKED_HEADING}\n{response if isinstance(response, str) else msgspec.json.encode(response).decode()}"
