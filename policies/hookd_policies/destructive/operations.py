"""The operations that the catalogue lists."""

from collections.abc import Iterator

from hookd.api import Call, Decision, Finding
from hookd.catalogue.lookup import matching_operations
from hookd.catalogue.targets import targets_of
from hookd_policies.destructive.settings import DestructiveSettings

REMEDY = "Show the user what would go, with a plan or a listing, and let them decide."


def listed_operations(call: Call, settings: DestructiveSettings) -> Iterator[Finding]:
    for index, run in enumerate(call.runs):
        call.host.budget.check()
        if operation := next((entry for entry in matching_operations(run) if not settings.allows(entry.id)), None):
            problem = f"`{call.quote(run.source, 80)}` would {operation.would}"
            if targets := ", ".join(targets_of(operation, run, call.runs[:index], call.host)):
                problem += f". Target: {targets}"
            yield Finding(None, f"{problem} [{operation.id}]", operation.remedy or REMEDY, Decision.ASK)
