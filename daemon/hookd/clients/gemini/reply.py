"""Findings, turned into what the hook prints. It never says `allow`, and never `ask`, which hangs an unattended run."""

import msgspec

from hookd.clients import messages
from hookd.model.client import Reply
from hookd.model.events import Event, Moment

# The client cuts a longer result down by itself, but not an error.
MAX_RESULT_CHARACTERS = 40_000
MASKED_RESULT = "This is no error of the call's. It has run, so do not repeat it. Its result, with secrets masked:"

_CAN_BE_REFUSED = (Moment.BEFORE_CALL, Moment.PROMPT, Moment.FINISH)


def encode_reply(event: Event, reply: Reply) -> bytes:
    for_model, for_user = messages.for_model(reply.findings), messages.for_user(reply.findings)
    context = messages.context_text(for_model, reply.contexts)
    fields: dict[str, object] = {}
    if reply.is_refusal and event.moment in _CAN_BE_REFUSED:
        fields = {"decision": "deny", "reason": for_model or for_user}
        for_user = messages.text_of(reply.findings)  # The interactive UI hides a refused call, and its reason too.
    elif reply.rewrites:
        # Only a refusal can replace a result, which is a single text here. The client then drops any other context.
        parts = (MASKED_RESULT, _without_middle(reply.rewrites[0].new), context)
        fields = {"decision": "deny", "reason": "\n\n".join(filter(None, parts))}
    elif context:
        fields = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}
    if for_user:
        fields["systemMessage"] = f"hookd: {for_user}"
    return msgspec.json.encode(fields) if fields else b""


def _without_middle(text: str) -> str:
    if (extra := len(text) - MAX_RESULT_CHARACTERS) <= 0:
        return text
    half = MAX_RESULT_CHARACTERS // 2
    return f"{text[:half]}\n[{extra:,} characters left out]\n{text[-half:]}"
