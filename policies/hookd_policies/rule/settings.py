"""The keys of one rule, and the combinations that could never mean what their writer meant."""

import json
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

import re2

from hookd.analysis.tool_input import texts_at
from hookd.api import Action, Moment, Run, Spot
from hookd.catalogue.arguments import matches, parsed
from hookd.catalogue.names import VERSION, program_of
from hookd.config.schema import NamedSettings
from hookd.host.budget import Budget
from hookd.model.effects import WRITES
from hookd.model.paths import name_of
from hookd.model.text import shorten

CHANGES = WRITES | {Action.DELETE, Action.MOVE, Action.CHANGE_MODE}
EFFECTS = {action.value: frozenset({action}) for action in Action} | {"write": WRITES, "change": CHANGES}

Words = str | tuple[str, ...] | None


class Settings(NamedSettings, frozen=True, kw_only=True):
    program: Words = None
    args: tuple[str, ...] = ()
    effect: Words = None
    added: str | None = None
    tool: Words = None
    input: dict[str, str] | None = None

    def __post_init__(self) -> None:
        if fault := next(_faults(self), None):
            raise ValueError(fault)

    @property
    def actions(self) -> frozenset[Action]:
        """The file actions that the rule forbids. Empty when any use of a file counts."""
        if self.effect:
            return frozenset().union(*(EFFECTS[name] for name in _listed(self.effect)))
        return frozenset() if self.program or self.tool or self.input else CHANGES

    @property
    def suspects_any_program(self) -> bool:
        """Whether it is enough that an unknown program is given one of the paths."""
        return bool(self.paths) and self.actions >= WRITES

    def takes_tool(self, *names: str) -> bool:
        return not self.tool or any(fnmatchcase(name, pattern) for name in names for pattern in _listed(self.tool))

    def takes_input(self, tool_input: bytes, budget: Budget) -> bool:
        if not self.input:
            return True
        values = json.loads(tool_input.decode(errors="replace"))
        return all(
            any(_compiled(pattern).search(text.encode(errors="replace")) for text in texts_at(values, key, budget))
            for key, pattern in self.input.items()
        )

    def takes_run(self, run: Run) -> bool:
        program = program_of(run)
        names = {program, VERSION.sub("", program)}
        is_named = any(fnmatchcase(name, name_of(pattern)) for pattern in _listed(self.program) for name in names)
        return is_named and matches(self.args, parsed(program, run.arguments[1:]))

    def find(self, text: str, check_time: Callable[[], None]) -> Iterator[Spot]:
        content, line, position = text.encode(errors="replace"), 1, 0
        for match in _compiled(self.added).finditer(content):
            check_time()
            line += content.count(b"\n", position, match.start())
            position = match.start()
            yield Spot(line, match[0].decode(errors="replace"))

    def skips(self, moment: Moment) -> bool:
        return moment is Moment.AFTER_CALL and not self.added

    def summary(self) -> str:
        command = " ".join(("|".join(_listed(self.program)), *self.args)).strip()
        effect = "/".join(_listed(self.effect)) or (
            "" if command or self.tool or self.added or self.input else "change"
        )
        parts = (
            f"`{command}`" if command else "",
            "|".join(_listed(self.tool)),
            *(f"call whose `{key}` matches `{shorten(pattern, 40)}`" for key, pattern in (self.input or {}).items()),
            effect,
            f"new `{shorten(self.added, 40)}`" if self.added else "",
            f"in {', '.join(self.paths)}" if self.paths else "",
        )
        return "no " + " ".join(part for part in parts if part)


def _listed(words: Words) -> tuple[str, ...]:
    return (words,) if isinstance(words, str) else words or ()


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    return re2.compile(f"(?m){pattern}".encode(), options)


def _faults(rule: Settings) -> Iterator[str]:
    """The faults in a rule's keys. Each message starts with the key, which is how its line is found."""
    keys = {key: getattr(rule, key) for key in ("program", "tool", "effect", "paths", "added")}
    given = {key: _listed(value) for key, value in keys.items() if value is not None}
    if rule.input is not None:
        given["input"] = tuple(rule.input)
    if rule.args and not rule.program:
        yield "`args` needs a `program`"
    if not given:
        yield "would match every call: give it `program`, `effect`, `paths`, `added`, `tool` or `input`"
    for key, words in given.items():
        if not words or not all(words):
            yield f"`{key}` is empty, so the rule would match nothing"
        if key in ("program", "tool") and any(set(word) & set(" \t|") for word in words):
            hint = "; the rest goes in `args`" if key == "program" else ""
            yield f"`{key}` takes a name or a list of names{hint}"
    narrowing = [key for key, words in given.items() if key == "added" or all(word.strip("*/") for word in words)]
    if not narrowing and not any(word.strip("*") for word in rule.args):
        yield f"`{next(iter(given))}` would match everything"
    for word in rule.args:
        if not all(word.removeprefix("!").split("|")) or (" " in word and "*" not in word):
            yield f"`args` holds `{word}`: give one argument an entry, with `?` for a space inside one"
        if f"!{word}" in rule.args:
            yield f"`args` both wants and rules out `{word}`, so the rule would match nothing"
    if rule.program and rule.tool:
        yield "`tool` does not go with `program`, which holds for every tool that runs commands"
    if unknown := [name for name in _listed(rule.effect) if name not in EFFECTS]:
        yield f"`effect` has no `{unknown[0]}`; there are {', '.join(EFFECTS)}"
    if rule.paths and all(line.startswith("!") for line in rule.paths):
        yield "`paths` only takes files back out, so the rule would match nothing"
    if rule.paths and rule.exclude and set(rule.exclude) >= set(rule.paths):
        yield "`exclude` leaves out all of `paths`, so the rule would match nothing"
    if rule.added:
        yield from _faults_of_added(rule)
    for key, pattern in (rule.input or {}).items():
        try:
            _compiled(pattern)
        except re2.error as error:
            yield f"`input` has no valid RE2 expression for `{key}`: {error.args[0].decode(errors='replace')}"


def _faults_of_added(rule: Settings) -> Iterator[str]:
    try:
        if _compiled(rule.added).search(b""):
            yield "`added` matches empty text, and so every write"
    except re2.error as error:
        yield f"`added` is not a valid RE2 expression: {error.args[0].decode(errors='replace')}"
    if rule.tool and all(tool.startswith("mcp__") for tool in _listed(rule.tool)):
        yield "`added` cannot see what an MCP tool writes, so the rule would match nothing"
    if rule.effect and not rule.actions & WRITES:
        yield "`effect` adds no text, so with `added` the rule would match nothing"
