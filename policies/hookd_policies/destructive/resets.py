"""Commands whose whole job is to empty a database or tear down infrastructure."""

from collections.abc import Iterator

from hookd.api import Call, Decision, Finding
from hookd.catalogue.phrases import Phrases

DATABASE = "erase the data in a database"

DATA_REMEDY = "Use a migration that keeps the data, or ask the user whether it can go."
REMEDY = "Show the user what would go, with a plan or a listing, and let them decide."

RESETS = Phrases({})


def resets(call: Call) -> Iterator[Finding]:
    for run in call.runs:
        if meaning := RESETS.meaning(run):
            remedy = DATA_REMEDY if meaning == DATABASE else REMEDY
            yield Finding(None, f"`{call.quote(run.source, 80)}` would {meaning}", remedy, Decision.ASK)
