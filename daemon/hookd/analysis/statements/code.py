"""Calls that destroy data, in inline Python, JavaScript, Ruby or PHP, and in Mongo's and Redis's shells."""

import re
from collections.abc import Iterator

from hookd.analysis.statements import Statement
from hookd.analysis.statements.sql import harmful_sql

_STRING_OR_COMMENT = re.compile(
    r"(?P<quote>'''|\"\"\"|['\"`])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?|(?<!\S)(?:#|//)[^\n]*+|/\*.*?(?:\*/|\Z)",
    re.DOTALL,
)
_RUNS_SQL = re.compile(
    r"\b(?:exec\w{0,20}|query\w{0,10}|run|raw|sql|unsafe|prepare|statement|unprepared|do|command)!?"
    r"[( ]?\s*+(?:\w{1,20}(?:\.\w{1,20})?\(|[\w.$]{1,30}, ?)?[a-z]?<(\d+)>"
)
_SCRATCH_DATABASE = re.compile(r":memory:|mode=memory|/tmp/|\btempfile\b|\btmpdir\b|sqlite://['\"]|duckdb\.connect\(\)")
# Code that uses one of these reaches a server, whatever temp files it also has.
_DATABASE_SERVER = re.compile(
    r"(?i)psycopg|asyncpg|postgres|mysql|mariadb|mongo|redis|pyodbc|DATABASE_URL|['\"]pg['\"]"
)
_NO_FILTER = r"\(\s*+(?:\{\s*+(?:where: ?\{\s*+\}\s*+)?\}\s*+(?:,[^()]{0,200})?)?\)"
_MONGO = (
    (
        "mongo.drop",
        r"\.(?:_?dropDatabase|drop_database|dropCollection|drop_collection)\(|\.drop\(\s*+\)|\bdropDatabase ?: ?1",
    ),
    ("mongo.delete-all", rf"\.(?:deleteMany|delete_many){_NO_FILTER}"),
    ("mongo.update-all", r"\.(?:updateMany|update_many)\(\s*+\{\s*+\}"),
)
_MODEL = r"\b[A-Z]\w{0,60}+"
_IN_MONGO_SHELL = (*_MONGO, ("mongo.delete-all", rf"\.remove{_NO_FILTER}"), ("mongo.drop", r"\.drop\(\s*+\{"))
_IN_CODE = (
    *_MONGO,
    ("redis.delete-all", r"(?:\.|->)flush_?(?i:all|db)\b"),
    ("orm.drop", r"\.drop_all\(|\.(?:drop_tables?|dropTable|dropSchema)\b|\bSchema::drop\w*|\.sync\(\{ ?force: ?true"),
    (
        "orm.delete-all",
        rf"{_MODEL}(?:\.all|\.unscoped)?\.(?:delete_all|destroy_all|update_all)\b(?!\(from)"
        rf"|\.objects(?:\.all\(\))?\.(?:delete|update)\(|\.query(?:\({_MODEL}\))?\.delete\(\)"
        rf"|{_MODEL}::(?:truncate|query\(\)->(?:delete|truncate))\(|\btable\(<\d+>\)->(?:delete|truncate)\(\)"
        r"|\.destroy\(\{ ?(?:truncate: ?true|where: ?\{ ?\})|\.truncate_tables\b",
    ),
)
_REDIS_FLUSH = re.compile(r"""(?im)(?:^[ \t]*+|call\(['"])(flushall|flushdb)\b""")
_REDIS_DELETE_ALL = re.compile(r"""(?i)call\(['"]keys['"], ?['"]\*['"]""")


class Code:
    """Code with its strings set apart, so that a call which is only quoted does not count."""

    def __init__(self, text: str) -> None:
        self.strings: list[str] = []
        self.outline = _STRING_OR_COMMENT.sub(self._set_apart, text)  # with `<0>` for the first string

    def _set_apart(self, match: re.Match[str]) -> str:
        if not match["quote"]:
            return " "
        self.strings.append(match["text"].replace("\\n", "\n"))
        return f"<{len(self.strings) - 1}>"

    def strings_at(self, pattern: re.Pattern[str]) -> list[str]:
        """The strings whose numbers the pattern's group matches in the outline."""
        return [
            self.strings[int(n)] for n in pattern.findall(self.outline) if len(n) < 9 and int(n) < len(self.strings)
        ]


def harmful_code(text: str) -> Iterator[Statement]:
    if _DATABASE_SERVER.search(text) or not _SCRATCH_DATABASE.search(text):
        code = Code(text)
        yield from harmful_sql("\n;\n".join(code.strings_at(_RUNS_SQL)))
        yield from _calls(code, _IN_CODE)


def harmful_mongo(text: str) -> Iterator[Statement]:
    return _calls(Code(text), _IN_MONGO_SHELL)


def harmful_redis(text: str) -> Iterator[Statement]:
    if flush := _REDIS_FLUSH.search(text):
        yield Statement("redis.delete-all", flush[1])
    elif _REDIS_DELETE_ALL.search(text) and re.search(r"(?i)['\"](?:del|unlink)['\"]", text):
        yield Statement("redis.delete-all", "DEL")


def _calls(code: Code, harms: tuple[tuple[str, str], ...]) -> Iterator[Statement]:
    for name, pattern in harms:
        if match := re.search(pattern, code.outline):
            yield Statement(name, re.sub(r"<\d+>", "…", match[0]))
