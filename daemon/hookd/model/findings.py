"""What a policy has to say about an event."""

import os
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from msgspec import Struct


class Decision(StrEnum):
    """From mildest to strictest."""

    WARN = "warn"
    ASK = "ask"
    DENY = "deny"


class Audience(StrEnum):
    MODEL = "model"
    USER = "user"
    BOTH = "both"


STRICTNESS = {decision: rank for rank, decision in enumerate(Decision)}


class Finding(Struct, frozen=True):
    path: str | None
    problem: str
    remedy: str = ""
    decision: Decision = Decision.DENY  # a table's `action` replaces it, unless it is a warning
    certain: bool = True  # a suspicion is never more than `ask`
    audience: Audience = Audience.MODEL
    once: bool = False  # say it once a session
    also: tuple[str, ...] = ()  # more paths that it is about
    reason: str = ""  # by default the table's
    unless: str = ""  # another rule, whose finding about the same paths makes this one needless
    detail: str = ""  # lines that follow the message in the model's reply, and stay out of the ledger
    restores: bool = False  # after a call: put its paths back, if the changes are surely the call's
    rule: str = ""  # the engine fills this in
    id: str = ""  # and this, by which the ledger and `hookd allow` know it

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, *self.also) if self.path else self.also

    @property
    def message(self) -> str:
        sentences = (text.strip() for text in (self.problem, self.reason, self.remedy))
        return f"{self.rule}: " + " ".join(text if text[-1] in ".!?" else f"{text}." for text in sentences if text)


class Context(Struct, frozen=True):
    """Text for the model that is no complaint. It is sent as it is, and is not recorded."""

    text: str
    otherwise: str = ""  # what to send if the reply has no room for all of `text`


class Rewrite(Struct, frozen=True):
    """What the model gets in place of one of an outcome's texts."""

    old: str
    new: str


class Keep(Struct, frozen=True):
    """A job: copy this file before the call runs."""

    path: str
    otherwise: Finding | None = None  # what to say if no copy can be kept


class Hold(Struct, frozen=True):
    """A job: keep this version of a settings file in force until `hookd trust`."""

    path: str
    text: str


class Approve(Struct, frozen=True):
    """A job: a person has said yes to a change of this settings file, so record what `hookd trust` would."""

    path: str
    tables: dict[str, dict[str, Any]]  # the values of those that need an approval, by table


def new_id() -> str:
    return os.urandom(5).hex()


def notice(rule: str, problem: str) -> Finding:
    """A line for the user alone."""
    return Finding(None, problem, decision=Decision.WARN, audience=Audience.USER, rule=rule)


def strictest(findings: Iterable[Finding]) -> Decision | None:
    return max((finding.decision for finding in findings), key=STRICTNESS.__getitem__, default=None)
