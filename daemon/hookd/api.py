"""The names that a plug-in may import. docs/writing-a-policy.md lists them."""

from hookd.config.registry import policy
from hookd.config.schema import Allowance, PathSettings, Settings
from hookd.engine.call import Call
from hookd.engine.written import WrittenFile
from hookd.host import Host
from hookd.model.effects import (
    HOLE,
    Action,
    Discard,
    Discarded,
    Effect,
    Fetch,
    FileEffect,
    GitStep,
    Run,
    TreeChange,
    TreeOperation,
    Unknown,
)
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Context, Decision, Finding
from hookd.model.launches import Ending, Launch, Output
from hookd.model.needs import Need, NeedsFiles, NeedsGrep, NeedsProgram, NeedsText
from hookd.model.observed import Change
from hookd.model.session import Forget, Remember
from hookd.model.spots import Spot
from hookd.model.views import Lines, Matches, Names

__all__ = [
    "HOLE",
    "Action",
    "Allowance",
    "Audience",
    "Call",
    "Change",
    "Context",
    "Decision",
    "Discard",
    "Discarded",
    "Effect",
    "Ending",
    "Event",
    "Fetch",
    "FileEffect",
    "Finding",
    "Forget",
    "GitStep",
    "Host",
    "Launch",
    "Lines",
    "Matches",
    "Moment",
    "Names",
    "Need",
    "NeedsFiles",
    "NeedsGrep",
    "NeedsProgram",
    "NeedsText",
    "Output",
    "PathSettings",
    "Remember",
    "Run",
    "Settings",
    "Spot",
    "TreeChange",
    "TreeOperation",
    "Unknown",
    "WrittenFile",
    "policy",
]
