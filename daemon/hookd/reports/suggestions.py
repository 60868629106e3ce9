"""The few wordings of a correction that map to a policy. The `/reflect` skill judges the others."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_DO_NOT = r"\b(?:never|do not|don['\u2019]t|no|avoid|stop)\b"
_ASKS_FOR = {
    "em-dash": rf"{_DO_NOT}[^.]{{0,40}}\bem[ -]?dash",
    "comments": rf"{_DO_NOT} (?:(?:add|writ|leav)\w* )?(?:(?:any|code|inline) )*comments\b(?! on\b)",
    "silent-errors": rf"{_DO_NOT}[^.]{{0,30}}\b(?:swallow|bare except|empty catch|silent(?:ly)? (?:err|fail|ignor))",
}
_LINE_LIMIT = re.compile(r"(?i)\bfiles?\b[^.]{0,40}\b(?:under|below|over|than|most|exceeds?) (\d{2,5}) lines")
_NOT_TO_EDIT = re.compile(
    rf"(?i){_DO_NOT} (?:edit|touch|modify|chang)\w* (?:\w+ ){{0,3}}`?([\w.@/-]*[./][\w.@/-]*[\w/])"
)
_NOT_TO_RUN = re.compile(rf"(?i){_DO_NOT} (?:run|use|running|using) `([a-z][\w-]*(?: [\w-]+){{0,3}})`")


class Suggestion(NamedTuple):
    table: str
    values: dict[str, Any]
    title: str


def suggestions_in(text: str) -> Iterator[Suggestion]:
    for table, wording in _ASKS_FOR.items():
        if re.search(wording, text, re.IGNORECASE):
            yield Suggestion(table, {}, f"Turn on {table}")
    if limit := _LINE_LIMIT.search(text):
        yield Suggestion("file-size", {"max-lines": int(limit[1])}, f"Limit files to {limit[1]} lines")
    for path in dict.fromkeys(_NOT_TO_EDIT.findall(text)):
        yield Suggestion("frozen", {"paths": [path]}, f"Freeze {path}")
    for command in dict.fromkeys(_NOT_TO_RUN.findall(text)):
        yield Suggestion("rule", _rule_against(command), f"Refuse `{command}`")


def _rule_against(command: str) -> dict[str, Any]:
    program, *arguments = command.split()
    name = "-".join(["no", *re.findall("[a-z0-9]+", command.lower())])
    values: dict[str, Any] = {"name": name, "program": program}
    if arguments:
        values["args"] = arguments
    return values | {"reason": f"The user has asked not to run `{command}`."}
