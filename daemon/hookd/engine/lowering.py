"""Every tool's request, turned into the same effects."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from hookd.analysis.tool_input import named_paths
from hookd.catalogue.wrappers import Wrapper
from hookd.host import Host
from hookd.model.effects import WHOLE_CALL, Action, Cause, Effect, Fetch, FileEffect, Step, Unknown
from hookd.model.events import (
    DeleteFile,
    EditFile,
    Event,
    FetchUrl,
    ListFiles,
    MoveFile,
    Patch,
    ReadFile,
    Request,
    RunShell,
    SearchFiles,
    UseOtherTool,
    WriteFile,
)
from hookd.model.text import words_of
from hookd.shell.interpreter import interpret

_LOOKING_VERBS = frozenset(
    {"read", "get", "list", "search", "find", "grep", "glob", "view", "show", "describe", "stat", "tree", "diff", "log"}
)
_CHANGING_VERBS = frozenset(
    {"write", "edit", "create", "delete", "remove", "move", "rename", "replace", "update", "set", "insert", "apply"}
)
_DELETING_VERBS = frozenset({"delete", "remove", "rm", "unlink"})
_REWRITING_VERBS = frozenset({"write", "overwrite", "edit", "replace", "update", "patch", "save", "truncate"})
_PLACING_VERBS = frozenset({"move", "rename", "copy", "export", "download"})
_SOURCE_KEY = re.compile("source|src|^from|^input|^old", re.IGNORECASE)
_DESTINATION_KEY = re.compile("dest|dst|target|^to|^out|^new", re.IGNORECASE)
_PLACE_KEY = re.compile("project|repo|root|work", re.IGNORECASE)  # where the tool acts, and not on what


def effects_of(event: Event, host: Host, wrappers: Sequence[Wrapper] = ()) -> list[Effect]:
    if isinstance(request := event.request, RunShell):
        there = host.at(host.resolve(request.folder, host.cwd), host.budget) if request.folder else host
        succeeded = bool(event.outcome and event.outcome.succeeded)
        temp_folder = host.client.temp_folder(request, host) if "TMPDIR" in request.command else None
        return interpret(request.command, there, succeeded=succeeded, wrappers=wrappers, temp_folder=temp_folder)
    return [effect for each in host.client.requests_of(event, host) for effect in _effects_of(each, event, host)]


def _effects_of(request: Request | DeleteFile | MoveFile | None, event: Event, host: Host) -> list[Effect]:
    match request:
        case Patch():
            return list(_of_patch(request, event, host))
        case DeleteFile(path):
            return [_on_file(event, host, Action.DELETE, path, follow=False)]
        case MoveFile():
            return list(_of_move(request, event, host))
        case ReadFile(path):
            return [_on_file(event, host, Action.READ, path, shown=True)]
        case WriteFile(path, content):
            return [_on_file(event, host, Action.OVERWRITE, path, content=content)]
        case EditFile(path, replacements, diff=diff):
            return [_on_file(event, host, Action.EDIT, path, replacements=replacements, diff=diff)]
        case SearchFiles(path, shows_lines, others):
            return [_on_file(event, host, Action.SEARCH, each, shown=shows_lines) for each in (path, *others)]
        case ListFiles(path):
            return [_on_file(event, host, Action.LIST, path)]
        case FetchUrl(first, others):
            return [Fetch(*by_tool(event, url), url) for url in (first, *others)]
        case UseOtherTool(removes_checkout=True) if checkout := host.checkout_of(host.cwd):
            return [Unknown(*by_tool(event, event.tool), "it removes the worktree", (checkout,), replaced=(checkout,))]
        case UseOtherTool(tool_input):
            return [_of_other_tool(tool_input, event, host)]
    return []


def by_tool(event: Event, source: str) -> tuple[Step, Cause, str, str, str, bool, tuple[str, ...]]:
    """The fields that every effect starts with, for a call that is a single step."""
    return WHOLE_CALL, Cause.TOOL, "", event.tool, source, True, ()


def _on_file(
    event: Event, host: Host, action: Action, spelled: str, *, follow: bool = True, **details: Any
) -> FileEffect:
    path, alias = host.files.locate(host.expand_home(spelled), host.cwd, follow=follow)
    if action in (Action.OVERWRITE, Action.EDIT) and not host.files.exists(path):
        action = Action.CREATE
    return FileEffect(*by_tool(event, spelled), action, path, host.files.is_folder(path), alias, **details)


def _of_patch(patch: Patch, event: Event, host: Host) -> Iterator[Effect]:
    """Each part is a step, and the parts of one kind get one finding between them."""
    groups: dict[type, int] = {}
    origins: dict[str, str | None] = {}  # for a path that the patch has filled, the file on disk that it comes from
    for number, part in enumerate(patch.parts):
        host.budget.check()
        step = Step(number, groups.setdefault(type(part), number))
        for effect in _effects_of(part, event, host):
            effect.step = step
            if isinstance(effect, FileEffect) and (effect.origin or isinstance(part, WriteFile)):
                effect.origin = origins[effect.path] = effect.origin and origins.get(effect.origin, effect.origin)
            yield effect


def _of_move(move: MoveFile, event: Event, host: Host) -> Iterator[FileEffect]:
    """The destination is written and then the source is removed, so a file that is moved onto itself is lost."""
    if move.diff:
        yield _on_file(event, host, Action.EDIT, move.path, follow=False, diff=move.diff)
    arrival = _on_file(event, host, Action.OVERWRITE, move.destination)
    departure = _on_file(event, host, Action.MOVE, move.path, follow=False, destination=arrival.path)
    if arrival.path == departure.path:
        yield replace(departure, action=Action.DELETE, destination=None)
    else:
        yield from (departure, replace(arrival, origin=host.files.resolve(departure.path)))


def _of_other_tool(tool_input: Any, event: Event, host: Host) -> Unknown:
    """Only the words in its name and the keys of its input say what it does."""
    words = set(words_of(event.tool.rpartition("__")[2]))
    only_looks = bool(words & _LOOKING_VERBS) and not words & _CHANGING_VERBS
    named = () if only_looks else named_paths(tool_input, host.budget)
    paths = [(key, host.resolve(path, host.cwd)) for key, path in named]
    replaced = tuple(path for key, path in paths if _is_replaced(words, key, is_folder=host.files.is_folder(path)))
    reason = "hookd has no model of this tool"
    return Unknown(*by_tool(event, event.tool), reason, tuple(path for _, path in paths), replaced=replaced)


def _is_replaced(words: set[str], key: str, *, is_folder: bool) -> bool:
    if words & _DELETING_VERBS:
        return not (is_folder and _PLACE_KEY.search(key))
    if is_folder or _SOURCE_KEY.search(key):
        return False
    return bool(words & _REWRITING_VERBS or (words & _PLACING_VERBS and _DESTINATION_KEY.search(key)))
