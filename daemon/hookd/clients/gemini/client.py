"""Gemini CLI as the rest of hookd sees it."""

from collections.abc import Sequence

from msgspec.structs import replace

from hookd.clients.gemini import paths, settings
from hookd.clients.gemini.decode import decode
from hookd.clients.gemini.replacing import edited_text
from hookd.clients.gemini.reply import encode_reply
from hookd.clients.gemini.tools import HARMLESS_TOOLS
from hookd.host import Host
from hookd.model.client import Capabilities, Client, Reply, ToolNames
from hookd.model.effects import Replacement
from hookd.model.events import EditFile, Event, ListFiles, ReadFile, Request, SearchFiles, WriteFile
from hookd.model.places import Places
from hookd_shim.dialects import Dialect


class GeminiCli(Client):
    name = "gemini"
    title = "Gemini CLI"
    project_variable = "CLAUDE_PROJECT_DIR"  # It sets this one too, and the shim forwards it.
    worktree_folder = ".gemini/worktrees"
    capabilities = Capabilities(
        can_ask=False,  # A question hangs an unattended run, and no event says whether a person is there.
        has_call_ids=False,
        reports_every_end=True,
        takes_context_before_call=False,
        shows_user=True,
        can_replace_output=True,
        can_send_back=True,
    )
    tools = ToolNames(shell="run_shell_command", read="read_file or cat", edit="`replace`")
    dialect = Dialect(
        guarding_events=("BeforeTool",),
        harmless_tools=HARMLESS_TOOLS,
        refusal='{"decision":"deny","reason":$text}',
        warning='{"systemMessage":$text}',
        registered_in="Gemini CLI's settings.json",
    )
    blind_spots = (
        "No hook runs in a folder that you have not trusted, or in a container sandbox (`--sandbox`).",
        "A `!` command that you type, `!{command}` in a custom command, and `@file` in a prompt fire no tool event.",
        "A result with masked secrets reaches the model as an error, with a note that the call did run.",
        "A `replace` that the client has a model correct (`tools.disableLLMCorrection` off) is checked afterwards.",
        "What you change while a command waits for your approval is listed as its work, if you then let it run.",
        "Subagents cannot be told from their parent, and compaction is not reported: a file once read stays read.",
        "A relative path that leads into a folder of `--include-directories`, or is taken from the file open in your "
        "IDE, is judged as if it led into the project.",
    )

    def decode(self, body: bytes) -> Event:
        return decode(body)

    def encode(self, event: Event, reply: Reply) -> bytes:
        return encode_reply(event, reply)

    def is_heard(self, event: Event) -> bool:
        """Of a tool that failed, the model gets the error alone."""
        return super().is_heard(event) and not (event.outcome and event.outcome.is_error)

    def requests_of(self, event: Event, host: Host) -> Sequence[Request | None]:
        match request := event.request:
            case ReadFile(path):
                return [ReadFile(paths.file_at(path, host))]
            case WriteFile(path, content):
                return [WriteFile(paths.decoded_again(paths.file_at(path, host), host), content)]
            case EditFile(path, (asked,)):
                files = paths.files_to_edit(path, host) if asked.old else [paths.file_at(path, host)]
                return [_edit_of(file, asked, event, host) for file in files]
            case SearchFiles(path) | ListFiles(path):
                return [replace(request, path=paths.folder_at(path, host))]
        return [request]

    def folder_variables(self, places: Places) -> dict[str, str]:
        return {settings.HOME_VARIABLE: settings.home(places)}

    def settings_files(self, host: Host) -> list[str]:
        return [*settings.layers(host), settings.trust_file(host)]

    def added_folders(self, host: Host) -> list[str]:
        return settings.added_folders(host)

    def instruction_files(self, start: str, host: Host) -> set[str]:
        return {host.files.resolve("GEMINI.md", folder) for folder in (start, settings.user_folder(host.places))}


def _edit_of(file: str, asked: Replacement, event: Event, host: Host) -> Request:
    """`replace` may read one file and write another."""
    target = paths.decoded_again(file, host)
    content = "" if event.outcome else host.text_at(file)
    if target != file:
        return WriteFile(target, edited_text(content, asked, host.budget) or asked.new)
    if content and asked.old not in content and (text := edited_text(content, asked, host.budget)) is not None:
        return EditFile(file, (Replacement(content, text),))
    return EditFile(file, (asked,))


CLIENT: Client = GeminiCli()
