"""Leave off the tables that would have fired all the time in past sessions."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from hookd.model.text import counted
from hookd.setup.init.tables import Table

MIN_FLOOD = 5
FLOOD_SHARE = 0.02


class Trial(NamedTuple):
    """What a profile would have done to past calls."""

    calls: int
    blocked: Mapping[str, int]  # by rule: denied, asked about, or answered with a blocking error

    def floods(self, rule: str) -> bool:
        return self.blocked.get(rule, 0) >= max(MIN_FLOOD, FLOOD_SHARE * self.calls)

    def share_of(self, rule: str) -> str:
        return f"it would have blocked {self.blocked.get(rule, 0)} of {counted(self.calls, 'past call')}"


def leave_off_floods(tables: list[Table], replay: Callable[[list[Table]], Trial]) -> None:
    """`existing-only` is not tried: git is read as it is now, so every migration of the past looks committed."""
    tried = [table for table in tables if not table.why_off and "existing-only" not in table.values]
    together = replay(tried)
    for table in tried:
        if together.floods(table.rule):
            shares_name = sum(other.rule == table.rule for other in tried) > 1
            alone = replay([table]) if shares_name else together
            if alone.floods(table.rule):
                table.why_off = alone.share_of(table.rule)
