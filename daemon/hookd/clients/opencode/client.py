"""OpenCode as the rest of hookd sees it."""

import posixpath
import sys
from collections.abc import Mapping, Sequence

from hookd.clients.loose_edits import with_exact_old_text
from hookd.clients.opencode.decode import decode
from hookd.clients.opencode.registration import AFTER, DIALECT, NAME, PROMPT, START, plugin_path
from hookd.clients.opencode.reply import encode_reply
from hookd.clients.switches import recorded_files
from hookd.host import Host
from hookd.model.client import Capabilities, Client, Reply, ToolNames
from hookd.model.events import Event, Moment, Request, SearchFiles
from hookd.model.paths import name_of


class OpenCode(Client):
    name = NAME
    title = "OpenCode"
    capabilities = Capabilities(
        can_ask=False,
        has_call_ids=True,
        reports_every_end=True,
        takes_context_before_call=False,
        shows_user=True,
        can_replace_output=True,
        can_send_back=True,
    )
    tools = ToolNames(shell="bash", read="the read tool or cat", edit="the edit or apply_patch tool")
    dialect = DIALECT
    blind_spots = (
        "A `!` command that you type, shell and `@file` in a custom command, and formatters fire no tool event.",
        "Another plug-in can change a call after hookd has passed it. `hookd doctor` names those that might.",
        "`opencode run` exits when the agent stops, so a failing gate is printed but cannot send the agent back.",
        "An `edit` whose old text differs from the file's in more than white space is checked only afterwards.",
        "Gates do not run when a subagent stops.",
        "The error of a failed tool cannot be masked. The output of a failed command can.",
    )

    def decode(self, body: bytes) -> Event:
        return decode(body)

    def encode(self, event: Event, reply: Reply) -> bytes:
        return encode_reply(event, reply)

    def is_heard(self, event: Event) -> bool:
        """Only these hooks hold text that is on its way to the model."""
        return event.name in (AFTER, START, PROMPT) and event.moment is not Moment.OTHER

    def requests_of(self, event: Event, host: Host) -> Sequence[Request | None]:
        """Given a file, `grep` searches the whole folder that holds it."""
        match event.request:
            case SearchFiles(path) if host.files.is_file(host.resolve(path, host.cwd)):
                return event.request, SearchFiles(posixpath.dirname(path) or ".", shows_lines=True)
        return (with_exact_old_text(event, host),)

    def runs_zsh(self, environment: Mapping[str, str]) -> bool:
        """The plug-in sends the `shell` setting as `SHELL`. OpenCode passes over fish and nu, for the system's own."""
        shell = name_of(environment.get("SHELL", ""))
        return sys.platform == "darwin" if shell in ("", "fish", "nu") else shell == "zsh"

    def settings_files(self, host: Host) -> list[str]:
        """No setting switches a plug-in off."""
        return recorded_files(NAME, host) or [plugin_path(host.places)]


CLIENT: Client = OpenCode()
