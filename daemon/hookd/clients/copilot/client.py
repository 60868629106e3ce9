"""Copilot CLI as the rest of hookd sees it."""

from collections.abc import Sequence

import msgspec

from hookd.clients import messages
from hookd.clients.copilot.decode import decode
from hookd.clients.copilot.registration import DIALECT, HOME_VARIABLE, HOOK_FILE, NAME, config_folder
from hookd.clients.loose_edits import with_exact_old_text
from hookd.clients.switches import recorded_files
from hookd.host import Host
from hookd.model.client import Capabilities, Client, Reply, ToolNames
from hookd.model.events import Event, Moment, Request
from hookd.model.findings import Decision
from hookd.model.paths import child
from hookd.model.places import Places

PROJECT_FILES = tuple(
    f"{folder}/{name}" for folder in (".github/copilot", ".claude") for name in ("settings.json", "settings.local.json")
)


class CopilotCli(Client):
    name = NAME
    title = "Copilot CLI"
    project_variable = "CLAUDE_PROJECT_DIR"  # It sets this one too, and the shim forwards it.
    capabilities = Capabilities(
        can_ask=True,
        has_call_ids=False,
        reports_every_end=False,
        takes_context_before_call=True,
        shows_user=False,
        can_replace_output=True,
        can_send_back=True,
    )
    tools = ToolNames(shell="Bash", read="view or cat", edit="edit or apply_patch")
    dialect = DIALECT
    blind_spots = (
        "Its sandbox hides hookd, so calls are refused until you open the folders that `hookd doctor` names.",
        "It runs a trusted project's Claude Code entries too, but not those of the http transport.",
        "A call runs unchecked if its hook times out. hookd's entries refuse it well before that.",
        "Another hook can change a call after hookd has judged it. The check afterwards still holds.",
        "The end of a background command can be reported late, and your own edits until then count as its work.",
        "Your answer at a permission prompt is not reported, so what you change while it is open can be listed as the "
        "command's work.",
        "Secrets cannot be masked in a tool's error, or in the output that comes when a background command ends.",
    )

    def decode(self, body: bytes) -> Event:
        return decode(body)

    def encode(self, event: Event, reply: Reply) -> bytes:
        """Only top-level fields work at every event. A `block` after a call would replace its result."""
        text = messages.for_model(reply.findings)
        fields: dict[str, object] = {}
        if event.moment is Moment.BEFORE_CALL and reply.is_refusal:
            fields, text = {"permissionDecision": reply.decision, "permissionDecisionReason": text}, ""
        elif event.moment is Moment.FINISH and reply.decision is Decision.DENY:
            return msgspec.json.encode({"decision": "block", "reason": messages.SENT_BACK + text})
        if text or reply.contexts:
            fields["additionalContext"] = messages.context_text(text, reply.contexts)
        for rewrite in reply.rewrites:  # A result is one text.
            fields["modifiedResult"] = {"resultType": "success", "textResultForLlm": rewrite.new}
        return msgspec.json.encode(fields) if fields else b""

    def requests_of(self, event: Event, host: Host) -> Sequence[Request | None]:
        return (with_exact_old_text(event, host),)

    def folder_variables(self, places: Places) -> dict[str, str]:
        return {HOME_VARIABLE: config_folder(places)}

    def settings_files(self, host: Host) -> list[str]:
        own = [f"{config_folder(host.places)}/{name}" for name in (HOOK_FILE, "settings.json", "config.json")]
        folders = sorted({host.cwd, host.project_of(host.cwd)})
        in_projects = (child(folder, name) for folder in folders for name in PROJECT_FILES)
        return list(dict.fromkeys([*own, *recorded_files(NAME, host), *in_projects]))


CLIENT: Client = CopilotCli()
