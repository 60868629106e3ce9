"""Statements that drop or empty tables, in what a database client is given."""

import re
from collections.abc import Iterator

from hookd.api import HOLE, Call, Decision, FileEffect, Finding, Run
from hookd.catalogue.names import program_of
from hookd.model.effects import Cause
from hookd.model.text import shorten
from hookd.shell.options import Options

SERVER_CLIENTS = (
    "psql pgcli mysql mariadb mycli sqlcmd sqlplus cqlsh clickhouse clickhouse-client cockroach usql snowsql bq turso"
)
FILE_CLIENTS = frozenset({"sqlite3", "sqlite", "litecli", "duckdb"})
MONGO_CLIENTS = frozenset({"mongo", "mongosh"})
CLIENTS = frozenset({*SERVER_CLIENTS.split(), *FILE_CLIENTS, *MONGO_CLIENTS})

SERVER_OPTIONS = Options("f,file,i,input-file,queries-file= c,command,e,execute,eval,q,query,Q=")
FILE_OPTIONS = Options("f,init= c,cmd,s= separator= newline= nullvalue= readonly", single_dash=True)

_QUOTED = r"""'(?:[^'\\]|\\.)*+'?|"[^"]*+"?|`[^`]*+`?"""
TEXT_OR_COMMENT = re.compile(rf"({_QUOTED})|(?:--|//|#(?!>))[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
INCLUDE = re.compile(r"^[ \t]*+(?:\\ir?|\\\.|\.read|source)[ \t]++['\"]?([^\s;'\"]+)", re.IGNORECASE | re.MULTILINE)
META_COMMAND = re.compile(r"^[ \t]*+(?:\\|\.[a-z])[^\n;]*+", re.MULTILINE)
NEW_TABLE = re.compile(r"CREATE (?:TEMP |TEMPORARY )?TABLE (?!IF )([\w.]+)", re.IGNORECASE)
HARMFUL_SQL = re.compile(
    r"(?:DROP (?:TABLE|DATABASE|SCHEMA|KEYSPACE|OWNED BY)(?: IF EXISTS)?|TRUNCATE(?: TABLE)?) (?P<table>.+)"
    r"|DELETE FROM (?P<emptied>\S+)(?: WHERE (?:true|1(?: ?= ?1)?))?$"
    r"|ALTER TABLE (?:IF EXISTS )?(?P<altered>\S+) DROP COLUMN .+",
    re.IGNORECASE,
)
HARMFUL_MONGO = re.compile(r"\.(?:dropDatabase\(|drop\(\s*+\)|(?:deleteMany|remove)\(\s*+(?:\{\s*+\}\s*+)?\))")


def destructive_queries(call: Call) -> Iterator[Finding]:
    for run in call.runs:
        client = program_of(run)
        if client not in CLIENTS:
            continue
        call.host.budget.check()
        find = _harmful_call if client in MONGO_CLIENTS else _harmful_statement
        if statement := find(";\n".join(_scripts(run, call))):
            problem = f"`{client}` would run `{shorten(statement, 60)}`, and the data could not be brought back"
            yield Finding(None, problem, "Dump it first, or ask the user whether it can go.", Decision.ASK)


def _scripts(run: Run, call: Call) -> Iterator[str]:
    """The texts that a database client would run: arguments, input and files. None for a throwaway database."""
    is_file_client = program_of(run) in FILE_CLIENTS
    options = (FILE_OPTIONS if is_file_client else SERVER_OPTIONS).parse(run.arguments[1:])
    if is_file_client and (options.has("readonly") or _is_scratch(options.operands, run, call)):
        return
    texts = [*options.values("c"), *options.operands, run.input or ""]
    names = [*options.values("f"), *(name for text in texts for name in INCLUDE.findall(text))]
    names += [word for word in options.operands if word.endswith(".js")]
    paths = [call.host.resolve(name, run.folder) for name in names if HOLE not in run.folder]
    yield from texts
    for path in (*paths, *(_files_fed(run, call) if run.input is None else ())):
        yield call.results.text(path) or call.host.files.read_text(path) or ""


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


def _without_strings_and_comments(script: str) -> str:
    return TEXT_OR_COMMENT.sub(lambda match: "…" if match[1] else " ", script)


def _harmful_call(script: str) -> str | None:
    match = HARMFUL_MONGO.search(_without_strings_and_comments(script))
    return match[0] if match else None


def _harmful_statement(script: str) -> str | None:
    """The first destructive statement that is not about a table which the script itself has made."""
    own_tables = set()
    for part in _without_strings_and_comments(META_COMMAND.sub(";", script)).split(";"):
        statement = " ".join(part.split())
        if made := NEW_TABLE.match(statement):
            own_tables.add(made[1])
        elif (harm := HARMFUL_SQL.match(statement)) and own_tables.isdisjoint(harm.groups()):
            return statement
    return None
