"""The statements or code that a program is given to run: in its arguments, in files and on its input."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from hookd.api import HOLE, Call, FileEffect, Run
from hookd.catalogue.arguments import matches, parsed
from hookd.catalogue.database_clients import DatabaseClient, Language, database_clients
from hookd.catalogue.names import program_of
from hookd.model.effects import Cause
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import models

INCLUDE = re.compile(r"(?im)^[ \t]*+(?:(?:\\ir?|\\\.|\.read|source)[ \t]++|@@?)['\"]?([^\s;'\"]+)")
SCRIPT_ENDINGS = {"sql": (".sql", ".cql"), "mongo": (".js",)}
# For a program that is not listed, a statement counts next to one of these words.
SQL_CUE = re.compile(r"-[ceqQ]$|-{0,2}(?:[\w-]*sql|query|exec|execute|statement|command|shell|db)(?:=|$)")
SQL_START = re.compile(r"(?i)\b(?:drop|truncate|delete|update)\s")
TEXT_TOOL = re.compile(r"fmt|format|lint|fluff|glot|pars|grep|search|test|gpt|^(?:llm|ollama|man)$")
UNLISTED = DatabaseClient(program="", options="")


class Script(Struct, frozen=True):
    run: Run
    language: Language
    text: str
    targets: list[str]  # hosts, databases and connection strings, which may hold a password


def scripts_of(call: Call) -> Iterator[Script]:
    for run in call.runs:
        call.host.budget.check()
        client = _client_of(run)
        if client is None:
            continue
        options = _options_of(client).parse(run.arguments[1:])
        if options.has("harmless", "help", "dry-run") or (client.on_file and _is_scratch(options.operands, run, call)):
            continue
        targets = options.values("target") + [word for word in options.operands if re.fullmatch(r"[\w+:]+://\S+", word)]
        targets += options.operands[:1] if client.on_file else []
        targets = targets or [value for name, value in run.variables if name in client.variables]
        yield Script(run, client.language, "\n;\n".join(_texts(client, options, run, call)), targets)


def _client_of(run: Run) -> DatabaseClient | None:
    program, words = program_of(run, database_clients()), run.arguments[1:]
    for client in database_clients().get(program, ()):
        if not client.args or matches(client.args, parsed(program, words, strictly=True)):
            return client
    is_given_sql = any(map(SQL_START.search, (*words, run.input or ""))) and any(map(SQL_CUE.match, words))
    return UNLISTED if is_given_sql and run.program_name not in models() and not TEXT_TOOL.search(program) else None


@cache
def _options_of(client: DatabaseClient) -> Options:
    return Options(client.options, single_dash=client.one_dash)


def _texts(client: DatabaseClient, options: Parsed, run: Run, call: Call) -> Iterator[str]:
    # A Redis client's operands are one command, which the catalogue's entries judge. Only EVAL's is a script.
    words = [value for name, value in options.sequence if name not in ("other", "password", "target")]
    words = [word for word in words if client.language != "redis" or "call(" in word]
    texts = [*words, run.input or ""]
    yield from texts
    if client.language == "code" or client is UNLISTED:
        return
    names = [*options.values("file"), *(name for text in texts for name in INCLUDE.findall(text))]
    names += [word for word in options.operands if word.endswith(SCRIPT_ENDINGS.get(client.language, ()))]
    if HOLE not in run.folder:
        yield from (text_of(call.host.resolve(name, run.folder), call) for name in names)
    if run.input is None:
        yield from fed_texts(run, call)


def fed_texts(run: Run, call: Call) -> list[str]:
    """What is known of the run's input."""
    return [text_of(path, call) for path in _files_fed(run, call)] if run.input is None else [run.input]


def text_of(path: str, call: Call) -> str:
    return call.results.text(path) or call.host.files.read_text(path) or ""


def _files_fed(run: Run, call: Call) -> Iterator[str]:
    """The files that reach the run's input, by `< file` or by the nearest `cat`."""
    reads = []
    for effect in call.effects:
        if effect is run:
            break
        if type(effect) is FileEffect and not effect.changes:
            reads.append(effect)
    yield from (
        read.path for read in reads if read.cause is Cause.INPUT_REDIRECTION and run.step.id in read.step.within
    )
    if "cat" in run.fed_by:
        yield from (read.path for read in reads if read.program_name == "cat" and read.step == reads[-1].step)


def _is_scratch(operands: list[str], run: Run, call: Call) -> bool:
    name = operands[0] if operands else ""
    if not name or ":memory:" in name or "mode=memory" in name:
        return True
    path = call.host.resolve(name.removeprefix("file:"), run.folder)
    return HOLE not in run.folder and (call.zones.is_disposable(path) or call.was_created(path))
