"""Statements that drop or empty tables, collections or keys, through any client."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from hookd.analysis.statements import Statement
from hookd.analysis.statements.code import harmful_code, harmful_mongo, harmful_redis
from hookd.analysis.statements.sql import harmful_sql
from hookd.api import HOLE, Decision, Finding, Run
from hookd.catalogue.database_clients import Language
from hookd.catalogue.names import program_of
from hookd.catalogue.targets import without_secrets
from hookd.model.text import shorten, some_of
from hookd_policies.destructive.scripts import Script
from hookd_policies.destructive.settings import DestructiveSettings

REMEDY = "Back it up first, or ask the user whether it can go."
LISTS_EVERY_KEY = re.compile(r"(?i)(?:\bkeys \*|--pattern \*|--scan)$")
DELETES_GIVEN_KEYS = re.compile(rf"(?i)\b(?:del|unlink) {HOLE}")
CONNECTION_FIELD = re.compile(r"(?i)\b(?:host|server|dbname|database)=([\w.-]+)")
READERS: dict[Language, Callable[[str], Iterator[Statement]]] = {
    "sql": harmful_sql,
    "mongo": harmful_mongo,
    "redis": harmful_redis,
    "code": harmful_code,
}


def destructive_queries(scripts: Sequence[Script], settings: DestructiveSettings) -> Iterator[Finding]:
    for script in scripts:
        targets = [script.run.machine, *script.targets]
        yield from questions(program_of(script.run), READERS[script.language](script.text), targets, settings)
    yield from _key_sweeps([script.run for script in scripts if script.language == "redis"], settings)


def questions(
    sender: str, statements: Iterable[Statement], targets: Sequence[str], settings: DestructiveSettings
) -> Iterator[Finding]:
    """One for each kind of statement, so that to allow one kind hides no other."""
    firsts: dict[str, Statement] = {}
    for statement in statements:
        firsts.setdefault(statement.id, statement)
    for statement in firsts.values():
        problem = f"`{sender}` would run `{shorten(statement.summary, 60)}`, and the data could not be brought back"
        if names := list(dict.fromkeys(filter(None, map(_without_login, targets)))):
            problem += f". Target: {some_of(names)}"
        yield from settings.checked(statement.id, [Finding(None, problem, REMEDY, Decision.ASK)])


def _key_sweeps(runs: list[Run], settings: DestructiveSettings) -> Iterator[Finding]:
    """Every key listed, and a delete of keys that another program supplies."""
    lines = [" ".join(run.arguments[1:]) for run in runs]
    if any(map(LISTS_EVERY_KEY.search, lines)) and any(map(DELETES_GIVEN_KEYS.search, lines)):
        yield from questions(program_of(runs[0]), [Statement("redis.delete-all", "DEL of every key")], [], settings)


def _without_login(target: str) -> str:
    if "://" not in target and "=" in target:
        return "/".join(CONNECTION_FIELD.findall(target))
    return target and without_secrets(target).rpartition("@")[2]
