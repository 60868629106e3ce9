"""Statements that drop a table or change every row of one, in SQL and its relatives."""

import re
from collections.abc import Iterator

from hookd.analysis.statements import Statement

_QUOTED = r"""'(?:[^'\\]|\\.)*+'?|"[^"]*+"?|`[^`]*+`?"""
_TEXT_OR_COMMENT = re.compile(rf"({_QUOTED})|(?:--|//|#(?!>))[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
_QUOTED_NAME = re.compile(r'["`][\w.-]+["`]')
_META_COMMAND = re.compile(r"^[ \t]*+(?:\\|\.[a-z]|GO\b)[^\n;]*+", re.MULTILINE)
_PARENTHESIS = re.compile(r"([()])")
_CONDITION = re.compile(r"(?i) (?:WHERE|JOIN|LIMIT|TOP|USE KEYS)\b ?(.*?)(?: RETURNING .*)?$")
_ALWAYS_TRUE = re.compile(r"(?i)(?:.* OR )?(?:true|1|(\d+) ?= ?\1|id (?:IS NOT NULL|>=? ?0))")
# What can stand before a statement that still runs.
_OPENING = re.compile(
    r"(?i)(?:(?:DO|BEGIN(?: TRAN\w*)?|EXPLAIN ANALYZE|\$\w*\$|IF .{1,200}? (?:THEN|IS NOT NULL)"
    r"|WITH .{1,200}?\(\)(?= (?:DELETE|UPDATE))) ?)*+"
)
_NEW_TABLE = re.compile(
    r"(?i)CREATE (?:TEMP |TEMPORARY )?(?:TABLE|DATABASE|SCHEMA) (?!IF )([^ (]+)"
    r"|CREATE TEMP\w* TABLE IF NOT EXISTS ([^ (]+)"
)
_NEW_COLUMN = re.compile(r"(?i)ALTER TABLE (\S+) ADD (?:COLUMN )?(?:IF NOT EXISTS )?(\S+)")
_HOLDERS = "TABLES?|DATABASE|SCHEMA|KEYSPACE|NAMESPACE|CATALOG|TABLESPACE|MEASUREMENT|COLLECTION|OWNED BY"
_TABLE = r"(?:ONLY )?(?P<table>[^ ,]++(?: ?, ?[^ ,]++)*+)"
_NO_PROSE = r"(?! (?!ON |WITH |CASCADE|SYNC|NO |INCLUDING |IF )[a-z]+ [a-z]+ [a-z]+)"
_HARMS = [
    (name, re.compile(pattern, re.IGNORECASE))
    for name, pattern in (
        ("sql.drop", rf"(?:DROP|REMOVE) (?:{_HOLDERS})(?: IF EXISTS)? {_TABLE}{_NO_PROSE}"),
        ("sql.drop", r"DROP USER \S+ CASCADE|DROP ALL OBJECTS"),
        (
            "sql.drop",
            rf"ALTER TABLE (?:IF EXISTS )?{_TABLE} (?:.{{1,200}}?, ?)?DROP "
            r"(?!CONSTRAINT|INDEX|KEY|PRIMARY|FOREIGN|CHECK|DEFAULT|PROJECTION)(?:COLUMN |PARTITION )?[^ ,]+",
        ),
        (
            "sql.truncate",
            rf"TRUNCATE(?: TABLE)?(?: IF EXISTS)? {_TABLE}"
            r"(?=$| (?:RESTART|CONTINUE|CASCADE|RESTRICT|ON|DROP|REUSE|SYNC|WITH|\*))",
        ),
        ("sql.delete-all", rf"DELETE (?:\w+ |\* )?FROM {_TABLE}|DELETE [\w.\[\]]+$|ALTER TABLE \S+ DELETE\b"),
        ("sql.delete-all", r"MATCH ?\(\) (?:OPTIONAL MATCH \S+ )?(?:DETACH )?DELETE \w+"),
        ("sql.update-all", rf"UPDATE {_TABLE}(?: AS)?(?: \w+)? SET (?P<column>[^ =]+)(?= ?=)"),
    )
]
_ON_ROWS = ("sql.delete-all", "sql.update-all")


def without_strings_and_comments(script: str) -> str:
    """A name in quotes stays."""
    return _TEXT_OR_COMMENT.sub(lambda m: m[0] if _QUOTED_NAME.fullmatch(m[0]) else "…" if m[1] else " ", script)


def harmful_sql(script: str) -> Iterator[Statement]:
    """What the script itself has made may go, and so may rows in a transaction that it rolls back."""
    own: set[str] = set()
    uncommitted: list[Statement] | None = None
    for statement in _statements(script):
        word = statement.partition(" ")[0].upper()
        if word in ("BEGIN", "START") and uncommitted is None:
            uncommitted = []
        elif word == "COMMIT" or statement.upper() in ("ROLLBACK", "ROLLBACK TRANSACTION"):
            yield from (uncommitted or ()) if word == "COMMIT" else ()
            uncommitted = None
        if made := _NEW_TABLE.match(statement):
            own.add(made[1] or made[2])
        elif made := _NEW_COLUMN.match(statement):
            own.add(f"{made[1]}.{made[2]}")
        elif harm := _harm(_OPENING.sub("", statement, count=1), own):
            if uncommitted is not None and harm.id in _ON_ROWS:
                uncommitted.append(harm)
            else:
                yield harm
    yield from uncommitted or ()


def _harm(statement: str, own: set[str]) -> Statement | None:
    for name, pattern in _HARMS:
        if match := pattern.match(statement):
            table, column = (match.groupdict().get(key) for key in ("table", "column"))
            if table in own or f"{table}.{column}" in own or (name in _ON_ROWS and _picks_rows(statement)):
                return None
            return Statement(name, match[0])
    return None


def _picks_rows(statement: str) -> bool:
    condition = _CONDITION.search(statement)
    return condition is not None and not _ALWAYS_TRUE.fullmatch(condition[1])


def _statements(script: str) -> Iterator[str]:
    """Each on one line. What stands in parentheses is one of its own, since a subquery's WHERE limits only that."""
    for part in without_strings_and_comments(_META_COMMAND.sub(";", script)).split(";"):
        levels: list[list[str]] = [[]]
        for piece in _PARENTHESIS.split(part):
            if piece == "(":
                levels.append([])
            elif piece == ")" and len(levels) > 1:
                inner = " ".join("".join(levels.pop()).split())
                # Cypher picks nodes by the properties in their parentheses.
                levels[-1].append("({})" if "{" in inner else "()")
                yield inner
            else:
                levels[-1].append(piece)
        yield " ".join("".join(levels[0]).split())
