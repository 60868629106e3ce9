"""Deletes of something that holds data, by a command that the catalogue does not list."""

from collections.abc import Iterator

from hookd.api import Call, Decision, Finding, Run
from hookd.catalogue.arguments import parsed
from hookd.catalogue.entries import Harm, operations_of
from hookd.catalogue.lookup import arguments_of, is_emulated, is_named, listed_name
from hookd.catalogue.rehearsals import is_rehearsal
from hookd.catalogue.vocabulary import destroyed_by_command, destroyed_by_name, vocabulary
from hookd.shell.programs import model_name, models
from hookd_policies.destructive.operations import REMEDY

USUAL_ENDPOINT = "--endpoint|--endpoint-url"


def unlisted_deletes(call: Call) -> Iterator[Finding]:
    for run in call.runs:
        call.host.budget.check()
        # A program with a model is judged by its effects, and its operands are files or text.
        if model_name(run.arguments[0]) not in models() and (noun := _destroyed(run)):
            problem = f"`{call.quote(run.source, 80)}` may destroy data for good: it names a delete of some {noun}"
            yield Finding(None, problem, REMEDY, Decision.ASK, certain=False)


def _destroyed(run: Run) -> str | None:
    program = listed_name(run)
    if program in vocabulary().local_programs:
        return None
    entries = [entry for entry in operations_of(program) if entry.harm is Harm.DESTROYS]
    noun = destroyed_by_command(parsed(program, run.arguments[1:]), stores_only=bool(entries))
    if not noun and not entries and "/" not in run.arguments[0]:
        noun = destroyed_by_name(program, stores_only=True)  # such as `Remove-S3Bucket`
    if not noun:
        return None
    arguments = arguments_of(run)
    endpoints = (USUAL_ENDPOINT, *(source for entry in entries for source in entry.endpoint))
    is_harmless = is_emulated(endpoints, run, arguments) or is_rehearsal(arguments)
    is_settled = is_harmless or any(is_named(entry, arguments) for entry in entries)
    return None if is_settled else noun
