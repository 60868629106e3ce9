"""Findings, turned into what the plug-in is to do.

It throws `refusal`, puts `result` into the tool's own, adds `context` to a prompt, sends `prompt` to an agent that
has stopped, and shows `notice` to the user.
"""

import msgspec

from hookd.clients import messages
from hookd.clients.opencode.decode import result_in
from hookd.model.client import Reply
from hookd.model.events import Event, Moment
from hookd.model.findings import Decision


def encode_reply(event: Event, reply: Reply) -> bytes:
    for_model, notice = messages.for_model(reply.findings), messages.for_user(reply.findings)
    context = messages.context_text(for_model, reply.contexts)
    fields: dict[str, object] = {}
    if event.moment is Moment.BEFORE_CALL and reply.is_refusal:
        fields["refusal"] = for_model or notice
    elif event.moment is Moment.FINISH and reply.decision is Decision.DENY:
        notice = messages.text_of(reply.findings)  # `opencode run` takes no more prompts.
        if not event.agent:  # A subagent's answer is already with its parent.
            fields["prompt"] = for_model
    elif event.outcome and (context or reply.rewrites):
        fields["result"] = result_in(reply.body).changed_fields(reply.new_texts, context)
    elif context:
        fields["context"] = context
    if notice:
        fields["notice"] = notice
    return msgspec.json.encode(fields) if fields else b""
