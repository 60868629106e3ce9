"""Claude Code as the rest of hookd sees it."""

from hookd.clients.claude.decode import decode
from hookd.clients.claude.reply import encode_reply
from hookd.model.client import Capabilities, Reply
from hookd.model.events import Event


class ClaudeCode:
    name = "claude"
    capabilities = Capabilities(can_ask=True, has_call_ids=True, takes_context_before_call=True)

    def decode(self, body: bytes) -> Event:
        return decode(body)

    def encode(self, event: Event, reply: Reply) -> bytes:
        stand_ins = {context.text: context.otherwise or context.text for context in reply.contexts}
        return encode_reply(event, reply.findings, list(stand_ins), stand_ins)


CLAUDE = ClaudeCode()
