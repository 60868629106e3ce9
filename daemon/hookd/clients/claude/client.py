"""Claude Code as the rest of hookd sees it."""

from collections.abc import Iterator, Mapping

from hookd.clients.claude import shell_choice
from hookd.clients.claude.decode import decode
from hookd.clients.claude.folders import CONFIG_VARIABLE, PROJECT_VARIABLE, config_folder
from hookd.clients.claude.instructions import instruction_files
from hookd.clients.claude.registration import DIALECT, NAME
from hookd.clients.claude.reply import encode_reply
from hookd.clients.claude.settings.files import has_hook_for, settings_files
from hookd.clients.claude.settings.workspace import added_folders, sandbox_temp_folder
from hookd.clients.claude.transcripts import search
from hookd.clients.payloads import response_in
from hookd.clients.results import rewritten
from hookd.host import Host
from hookd.model.client import Capabilities, Client, Reply, ToolNames
from hookd.model.events import Event, RunShell
from hookd.model.places import Places
from hookd.model.session import Summary


class ClaudeCode(Client):
    name = NAME
    title = "Claude Code"
    project_variable = PROJECT_VARIABLE
    worktree_folder = ".claude/worktrees"
    capabilities = Capabilities(
        can_ask=True,
        has_call_ids=True,
        reports_every_end=True,
        takes_context_before_call=True,
        shows_user=True,
        can_replace_output=True,
        can_send_back=True,
        skipped_policies=frozenset(),
    )
    tools = ToolNames(shell="Bash", read="Read or cat", edit="Edit")
    dialect = DIALECT
    blind_spots = ("A `!` command that you type, and `@file` in a prompt, fire no tool event.",)

    def decode(self, body: bytes) -> Event:
        return decode(body)

    def encode(self, event: Event, reply: Reply) -> bytes:
        response = rewritten(response_in(reply.body), reply.new_texts) if reply.rewrites else None
        return encode_reply(event, reply.findings, reply.contexts, response)

    def is_heard(self, event: Event) -> bool:
        """Nothing has to wait: what the model cannot hear is shown to the user."""
        return True

    def runs_zsh(self, environment: Mapping[str, str]) -> bool:
        return shell_choice.runs_zsh(environment)

    def is_attended(self, environment: Mapping[str, str]) -> bool:
        return environment.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"

    def may_answer_for_user(self, host: Host) -> bool:
        return has_hook_for("PermissionRequest", host)

    def folder_variables(self, places: Places) -> dict[str, str]:
        return {CONFIG_VARIABLE: config_folder(places)}

    def settings_files(self, host: Host) -> list[str]:
        return settings_files(host)

    def added_folders(self, host: Host) -> list[str]:
        return added_folders(host)

    def temp_folder(self, request: RunShell, host: Host) -> str | None:
        return sandbox_temp_folder(request, host)

    def instruction_files(self, start: str, host: Host) -> set[str]:
        return instruction_files(start, host)

    def past_events(self, name: str, event: Event, summary: Summary, host: Host) -> Iterator[Event]:
        return search.past_events(name, event, summary, host)


CLIENT: Client = ClaudeCode()
