"""Cursor as the rest of hookd sees it."""

import msgspec

from hookd.clients import messages
from hookd.clients.cursor.decode import MOMENTS, decode, mcp_result_in, pascal_case
from hookd.clients.results import rewritten
from hookd.host import Host
from hookd.model.client import Capabilities, Client, Reply, ToolNames
from hookd.model.events import Event, Moment
from hookd.model.findings import Decision
from hookd_shim.dialects import Dialect

_TAKES_CONTEXT = ("PostToolUse", "SessionStart")


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    project_variable = "CLAUDE_PROJECT_DIR"  # It sets this one too, and the shim forwards it.
    capabilities = Capabilities(
        can_ask=False,
        has_call_ids=True,
        reports_every_end=False,
        takes_context_before_call=False,
        shows_user=False,
        can_replace_output=False,
        can_send_back=True,
    )
    tools = ToolNames(shell="Shell", read="Read or cat", edit="Write")
    dialect = Dialect(
        guarding_events=[
            name for name, moment in MOMENTS.items() if moment is Moment.BEFORE_CALL and not name.endswith("ReadFile")
        ],
        harmless_tools=("Read", "Grep", "List", "WebFetch", "WebSearch"),
        refusal='{"permission":"deny","user_message":$text,"agent_message":$text}',
        warning="",
        registered_in="Claude Code's settings.json",
        runs_entries_of="claude",
        has_key="cursor_version",
        lacks_key="permission_mode",
    )
    blind_spots = (
        "hookd has never been run in Cursor. The tests use payloads written from its documentation.",
        "It reaches hookd through Claude Code's entries: only with third-party configs on, and not over http.",
        "Tab completions and cloud agents call none of those entries.",
        "A hook that crashes or times out lets its call run, and a hook in `.cursor/hooks.json` outranks hookd.",
        "Those entries hear of no compaction, so a file once read stays read.",
        "Secrets are masked only in the results of MCP tools.",
        "An edit's input is not documented. Its file is guarded, but its new text may go unchecked.",
        "An MCP tool's server is not named, so a rule has to name the tool as `MCP:tool`.",
    )

    def decode(self, body: bytes) -> Event:
        return decode(body)

    def encode(self, event: Event, reply: Reply) -> bytes:
        """A field that the event's schema lacks would block the call."""
        name, text = pascal_case(event.name), messages.for_model(reply.findings)
        if reply.is_refusal and event.moment is Moment.BEFORE_CALL:
            for_agent = {} if name == "BeforeReadFile" else {"agent_message": text}
            return msgspec.json.encode({"permission": "deny", "user_message": text} | for_agent)
        if reply.decision is Decision.DENY and event.moment is Moment.FINISH:
            return msgspec.json.encode({"followup_message": messages.SENT_BACK + text})
        fields: dict[str, object] = {}
        if name in _TAKES_CONTEXT and (text or reply.contexts):
            fields["additional_context"] = messages.context_text(text, reply.contexts)
        if reply.rewrites:
            fields["updated_mcp_tool_output"] = rewritten(mcp_result_in(reply.body), reply.new_texts)
        return msgspec.json.encode(fields) if fields else b""

    def is_heard(self, event: Event) -> bool:
        return pascal_case(event.name) in _TAKES_CONTEXT

    def settings_files(self, host: Host) -> list[str]:
        """Claude Code's are guarded as that client's."""
        return []


CLIENT: Client = Cursor()
