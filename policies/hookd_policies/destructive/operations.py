"""The operations that the catalogue lists."""

from collections.abc import Iterator

from hookd.api import Call, Decision, Finding
from hookd.catalogue.lookup import operation_of

REMEDY = "Show the user what would go, with a plan or a listing, and let them decide."


def listed_operations(call: Call) -> Iterator[Finding]:
    for run in call.runs:
        call.host.budget.check()
        if operation := operation_of(run):
            problem = f"`{call.quote(run.source, 80)}` would {operation.would}"
            yield Finding(None, problem, operation.remedy or REMEDY, Decision.ASK)
