"""Codex as the rest of hookd sees it."""

from hookd.clients.codex import files
from hookd.clients.codex.decode import CONVERSING_TOOLS, decode
from hookd.clients.codex.reply import encode_reply
from hookd.host import Host
from hookd.model.client import Capabilities, Client, Reply, ToolNames
from hookd.model.events import Event
from hookd.model.places import Places
from hookd_shim.dialects import Dialect


class Codex(Client):
    name = "codex"
    title = "Codex"
    capabilities = Capabilities(
        can_ask=False,
        has_call_ids=True,
        reports_every_end=False,
        takes_context_before_call=True,
        shows_user=True,
        can_replace_output=True,
        can_send_back=True,
    )
    tools = ToolNames(shell="Bash", read="cat", edit="apply_patch")
    dialect = Dialect(
        guarding_events=("PreToolUse",),
        harmless_tools=("view_image", *CONVERSING_TOOLS),
        refusal=(
            '{"hookSpecificOutput":{"hookEventName":$event,"permissionDecision":"deny",'
            '"permissionDecisionReason":$text}}'
        ),
        warning='{"systemMessage":$text}',
        registered_in="Codex's hooks.json",
    )
    blind_spots = (
        "Codex skips hookd, and says nothing, until you trust its entries in `/hooks`.",
        "What the agent types into a running command is not judged. hookd stops the shells and consoles that it knows "
        "from starting, but not an editor, a pager or a script that runs what it reads.",
        "Secrets are not masked in an MCP tool's error, or in what a command prints while it is still running.",
        "A masked result comes without its exit code, and ends the `exec` script that made the call.",
        "`codex exec` prints none of hookd's lines for you. `hookd log` has the findings.",
        "What a command changes after its turn has ended is not recorded.",
        "Your answer at an approval prompt is not reported, so what you change while it is open is listed as the "
        "command's work, even after a no.",
        "Codex ignores refusals if your shell prints anything as it starts a hook. `hookd doctor` checks that.",
        "hookd is not told of exit codes, so a file counts as read even if the command failed before showing it.",
    )

    def decode(self, body: bytes) -> Event:
        return decode(body)

    def encode(self, event: Event, reply: Reply) -> bytes:
        return encode_reply(event, reply)

    def settings_files(self, host: Host) -> list[str]:
        return files.settings_files(host)

    def folder_variables(self, places: Places) -> dict[str, str]:
        return {files.HOME_VARIABLE: files.home_folder(places)}

    def instruction_files(self, start: str, host: Host) -> set[str]:
        return files.instruction_files(start, host)


CLIENT: Client = Codex()
