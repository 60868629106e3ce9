"""Adding hookd's entries to a client's files, and taking them out. All else is kept."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hookd.clients import jsonc
from hookd.model.errors import HookdError
from hookd.store.installed import wrapper
from hookd.store.installed.record import LOOPBACK_HOST, LOOPBACK_PATH, SHIM_SCRIPT, Record

BOM = "\ufeff"

Group = dict[str, Any]
Registered = tuple[Any, dict[str, Any]]  # a group's matcher, and an entry in it


@dataclass(frozen=True)
class OwnFile:
    """One that is hookd's alone, in a folder whose every file the client loads."""

    path: Path
    registered_events: list[str]
    content_for: Callable[[Record], str]
    once_empty: Collection[str] = ()

    @classmethod
    def read(cls, path: Path, events: Sequence[str], content_for: Callable[[Record], str]) -> Self:
        content = path.read_bytes() if path.exists() else b""
        if content.strip() and wrapper.PATH_IN_HOME.encode() not in content:
            raise HookdError(f"cannot use {path}: hookd did not write it. Nothing was changed; move it and retry.")
        return cls(path, list(events) if content.strip() else [], content_for)

    def with_hookd(self, installed: Record) -> bytes:
        return self.content_for(installed).encode()

    def without_hookd(self) -> None:
        return None


@dataclass(frozen=True)
class JsonHookFile(ABC):
    """One that the user shares with hookd, shaped `{"hooks": {EVENT: [{"hooks": [ENTRY]}]}}`."""

    path: Path
    text: str
    values: dict[str, Any]
    once_empty: frozenset[str]  # the events, or `hooks` itself, that the user had written with nothing in them

    @classmethod
    def read(cls, path: Path, installed: Record | None = None) -> Self:
        try:
            text = path.read_bytes().decode() if path.exists() else ""
            values = cls.values_in(text)
        except (ValueError, RecursionError) as error:
            cause = "it is not UTF-8" if isinstance(error, UnicodeError) else error
            raise HookdError(f"cannot use {path}: {cause}. Nothing was changed; mend the file and retry.") from error
        recorded = installed.empty_keys.get(str(path.resolve()), []) if installed else []
        return cls(path, text, values, frozenset([*recorded, *_empty_keys(values)]))

    @staticmethod
    def values_in(text: str) -> dict[str, Any]:
        return parse(text)

    @abstractmethod
    def groups_for(self, installed: Record) -> dict[str, list[Group]]:
        """hookd's own, by event."""

    def arranged(self, ours: list[Group], others: list[Any], earlier: list[Any]) -> list[Any]:
        """The groups of one event, in the order in which they are written. `earlier` has all of them as they were."""
        return ours + others

    @property
    def hooks(self) -> dict[str, Any]:
        return dict(self.values.get("hooks", {}))

    @property
    def registered_events(self) -> list[str]:
        return [event for event, groups in self.hooks.items() if own_entries(groups)]

    def with_hookd(self, installed: Record) -> bytes:
        return self.with_groups(self.groups_for(installed))

    def without_hookd(self) -> bytes:
        return self.with_groups({})

    def with_groups(self, wanted: dict[str, list[Group]]) -> bytes:
        """The file's content with `wanted` as hookd's only entries."""
        hooks = self.hooks
        for event in dict.fromkeys([*self.registered_events, *wanted]):
            groups = hooks.get(event, [])
            if not isinstance(groups, list):
                raise HookdError(f"cannot use {self.path}: `hooks.{event}` is not a list. Nothing was changed.")
            ours = wanted.get(event, [])
            if list(filter(_is_ours, groups)) != ours:
                hooks[event] = self.arranged(ours, _without_ours(groups), groups)
                self._drop_if_emptied(hooks, event)
        if hooks == self.hooks:
            return self.text.encode()
        values = {**self.values, "hooks": hooks}
        self._drop_if_emptied(values, "hooks")
        has_object = "{" in jsonc.without_comments(self.text)
        return jsonc.with_values(self.text if has_object else "{}\n" + self.text.lstrip(BOM), values).encode()

    def _drop_if_emptied(self, holder: dict[str, Any], key: str) -> None:
        if not holder[key] and key not in self.once_empty:
            del holder[key]


def parse(text: str) -> dict[str, Any]:
    def finite(word: str) -> float:
        if not math.isfinite(number := float(word)):
            raise ValueError(f"{word} is not a number that JSON can hold")
        return number

    text = text.removeprefix(BOM)
    values = json.loads(text, parse_constant=finite, parse_float=finite) if text.strip() else {}
    if not isinstance(values, dict):
        raise ValueError("it is not a JSON object")
    if not isinstance(values.get("hooks", {}), dict):
        raise ValueError("`hooks` is not an object")
    return values


def entries_in(groups: object) -> Iterator[Registered]:
    """Of one event's groups. Whatever has another shape is passed over."""
    for group in groups if isinstance(groups, list) else ():
        match group:
            case {"hooks": list(entries)}:
                yield from ((group.get("matcher"), entry) for entry in entries if isinstance(entry, dict))


def is_hookd_entry(entry: object) -> bool:
    """Whether one handler calls the shim or the port of this or any other install."""
    match entry:
        case {"command": str(command)} if wrapper.PATH_IN_HOME in command:
            return True
        case {"args": [_, str(script), *_]}:
            return script.endswith(f"/{SHIM_SCRIPT}")
        case {"url": str(url)}:
            return url.startswith(f"http://{LOOPBACK_HOST}:") and url.endswith(LOOPBACK_PATH)
    return False


def own_entries(groups: object) -> list[Registered]:
    return [(matcher, entry) for matcher, entry in entries_in(groups) if is_hookd_entry(entry)]


def _is_ours(group: object) -> bool:
    return bool(own_entries([group]))


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        if not _is_ours(group):
            kept.append(group)
        elif others := [entry for entry in group["hooks"] if not is_hookd_entry(entry)]:
            kept.append({**group, "hooks": others})
    return kept


def _empty_keys(values: dict[str, Any]) -> list[str]:
    if values.get("hooks") == {}:
        return ["hooks"]
    return [event for event, groups in values.get("hooks", {}).items() if groups == []]
