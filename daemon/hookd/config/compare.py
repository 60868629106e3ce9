"""Whether one version of a settings file lets more through than another."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from hookd.config.document import Document
from hookd.config.schema import GroupSettings, NamedSettings, Settings, allows_more, relaxable_fields
from hookd.config.spelling import is_negation


def loosenings(old: Document, new: Document) -> list[str]:
    """Each way in which `new` is, or may be, looser than `old`. Empty if it only tightens."""
    if new.faults:
        return [f"it has a fault ({new.faults[0].cause})"]
    found = ["`floor` covers less"] if _covers_less(old.floor, new.floor) else []
    found += (f"[[wrapper]] {gone.program} is changed" for gone in old.wrappers if gone not in new.wrappers)
    if new.is_user:
        added = (table for table in new.tables if table not in old.tables and table.settings.action != "off")
        found += (f"{table.label} runs programs" for table in added if table.policy.runs_programs)
    before, after = ({table.label: table.settings for table in document.tables} for document in (old, new))
    single = {table.label: table.policy for table in (*old.tables, *new.tables) if not table.policy.has_groups}
    for label, policy in single.items():
        default = policy.settings() if policy.default else None
        found += (f"{label} {way}" for way in _table_loosenings(before.get(label, default), after.get(label, default)))
    for table in old.tables:
        if isinstance(table.settings, GroupSettings):
            groups = [other.settings for other in new.tables if other.policy is table.policy]
            found += (f"{table.label} {way}" for way in _group_loosenings(table.settings, groups))
    return found


def _group_loosenings(old: GroupSettings, groups: Sequence[Settings]) -> list[str]:
    """Groups may be reordered, split or merged. Each pattern has to stay in one that is as strict."""
    if any(not any(_table_loosenings(old, new)) for new in groups):
        return []
    is_divisible = old.paths and not any(map(is_negation, old.paths))
    parts = [replace(old, paths=(line,)) for line in old.paths or ()] if is_divisible else [old]
    ways: list[str] = []
    for part in parts:
        heirs = [new for new in groups if not _is_looser(type(old), "paths", part.paths, new.patterns())]
        candidates = [list(_table_loosenings(part, new)) for new in heirs or groups]
        closest = min(candidates, key=len, default=list(_table_loosenings(part, None)))
        ways += closest
    return list(dict.fromkeys(ways))


def _table_loosenings(old: Settings | None, new: Settings | None) -> Iterator[str]:
    if old and old.action == "off":
        return
    if new is None:
        yield "is removed"
    elif new.action == "off":
        yield "is switched off"
    elif old:
        for field, key in zip(old.__struct_fields__, old.__struct_encode_fields__, strict=True):
            if _is_looser(type(old), field, getattr(old, field), getattr(new, field)):
                yield f"`{key}` lets more through"


def _is_looser(kind: type[Settings], field: str, old: Any, new: Any) -> bool:
    if field in ("reason", "stop", "pass_") or old == new:
        return False
    is_comparable = field in ("action", "exclude") or (field == "paths" and old and new)
    if issubclass(kind, NamedSettings) and not is_comparable:
        return True  # a call has to meet every key, so more can match less
    if field == "paths":
        return new is not None and (old is None or _covers_less(old, new))
    if field == "exclude":
        return _covers_less(new, old)
    if field in relaxable_fields(kind):
        return allows_more(kind, field, old, new)
    return not isinstance(old, tuple) or any(entry not in new for entry in old)


def _covers_less(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the gitignore patterns `new` may cover less. A `!` line takes back what earlier lines cover."""
    if any(map(is_negation, new)):
        return tuple(new[: len(old)]) != tuple(old) or any(map(is_negation, new[len(old) :]))
    return not {line for line in old if not is_negation(line)} <= set(new)
