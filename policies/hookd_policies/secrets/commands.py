"""Commands that would print a secret, or write over one, by the catalogue."""

from collections.abc import Iterator

from hookd.analysis.secret_files import Secret
from hookd.api import Call, Decision, Finding, Run
from hookd.catalogue.entries import Harm, Operation
from hookd.catalogue.lookup import arguments_of, matching_operations, operation_of
from hookd.catalogue.transfers import relay_of
from hookd_policies.secrets.flow import Flow, Source
from hookd_policies.secrets.folders import paths_named
from hookd_policies.secrets.kinds import has_content, is_protected, secret_in

CAPTURE = "Pipe it to the program that needs it, or capture it."
WRITE_ELSEWHERE = "Write to another file, or move this one aside first."


def printed_secrets(flow: Flow, *, read_env: bool) -> Iterator[Finding]:
    """What a store prints, and what reaches the output by way of a word. A plain read of a file is judged as a look."""
    call = flow.call
    has_printer = any(operation_of(run, Harm.PRINTS_SECRET) for run in call.runs)
    if not (has_printer or any(run.pipes.words or run.pipes.here for run in call.runs)):
        return
    looked_at = {look.path for look in call.looks if look.shown}
    traced: set[object] = set()  # A loop's rounds share their pipes and files.
    for run in call.runs:
        for origin in flow.origins(_shown_by(run), traced):
            is_allowed = origin.kind is Secret.SETTINGS and (read_env or origin.path is None)
            if not is_allowed and origin.path not in looked_at:
                source = (origin.printer or run).source
                problem = f"`{call.quote(source)}` would print {origin.name} into the conversation"
                yield Finding(origin.path, problem, CAPTURE, Decision.ASK)
                break


def _shown_by(run: Run) -> list[Source]:
    """An archiver or a copier reads files without printing them."""
    if not run.shown:
        return []
    relay = relay_of(run)
    if relay and (relay.packs or relay.options) and not operation_of(run, Harm.PRINTS_SECRET):
        return []
    return [run]


def overwritten_secrets(call: Call) -> Iterator[Finding]:
    for run in call.runs:
        for operation in matching_operations(run, Harm.OVERWRITES_SECRET):
            for path in paths_named(_written(operation, run), run.folder, call):
                secret = secret_in(path, None, call)
                if secret and has_content(path, call) and is_protected(path, call) and not _is_moved(path, call):
                    problem = f"`{call.quote(run.source)}` would overwrite {call.show(path)}, which holds {secret}"
                    yield Finding(path, problem, operation.remedy or WRITE_ELSEWHERE, Decision.ASK)


def _written(operation: Operation, run: Run) -> list[str]:
    """`writes` lists options that name the file, `*` for an operand that does, and the files to assume otherwise."""
    arguments = arguments_of(run)
    named = [value for name in operation.writes if name.startswith("-") and (value := arguments.value_of(name))]
    if "*" in operation.writes:
        named += [word for index in arguments.operands if "." in (word := run.arguments[1 + index])]
    return named or [name for name in operation.writes if not name.startswith(("-", "*"))]


def _is_moved(path: str, call: Call) -> bool:
    return any(change.destination and change.path == path for change in call.changes)
