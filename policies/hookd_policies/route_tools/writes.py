"""Edits in the shell, and writes that would hide a change."""

from collections.abc import Container, Iterator

from hookd.analysis.hand_edits import hand_edits
from hookd.api import Action, Call, Decision, Finding, Remember
from hookd.model.paths import upwards
from hookd_policies.route_tools.calls import tool_call
from hookd_policies.route_tools.sources import Sources


def shell_edits(call: Call, sources: Sources, tools: Container[str]) -> Iterator[Finding]:
    steps: dict[tuple[str, bool], list[str]] = {}
    for edit in hand_edits(call.changes):
        is_scratch = call.results.is_gone(edit.path)
        if not (is_scratch or sources.is_astray(edit)):
            steps.setdefault((edit.program, _has_text(edit.path, call)), []).append(edit.path)
    for (program, exists), paths in steps.items():
        if (files := sources.among(paths)) and ("Edit" if exists else "Write") in tools:
            way = _edit_call(files[0], call) if exists else f"{tool_call('Write', file_path=files[0])} with its content"
            yield Finding(
                files[0],
                f"`{program}` would {'edit' if exists else 'create'} {call.show_some(files)} in the shell",
                f"Instead call {way}{', and the same for the others' if files[1:] else ''}.",
                also=tuple(files[1:]),
                unless="frozen",
            )


def whole_writes(call: Call, sources: Sources, tools: Container[str]) -> Iterator[Finding]:
    for path in (change.path for change in call.changes):
        exists, name = _has_text(path, call), call.show(path)
        was_deleted = not call.host.files.exists(path) and any(call.remembers(_gone(up, call)) for up in upwards(path))
        if not ((exists or was_deleted) and sources.among([path]) and "Edit" in tools):
            continue
        if exists:
            problem = f"`Write` would replace all of {name}, which hides what changes"
            yield Finding(path, problem, f"Instead call {_edit_call(path, call)}.", unless="frozen")
        elif sources.is_committed(path):
            problem = f"`Write` would recreate {name}, which this session deleted, and that hides what changes"
            remedy = f"Bring it back with `git restore -s HEAD FILE` and call {_edit_call(path, call)}."
            yield Finding(path, problem, remedy)
        elif call.remembers(_gone(path, call)):
            problem = f"`Write` recreates {name}, which this session deleted, and that hides what changes"
            yield Finding(path, problem, "Next time keep the file and use Edit.", Decision.WARN)


def deletions(call: Call, sources: Sources) -> Iterator[Remember]:
    """Notes of the files that a call removed. Moving one aside counts; renaming it to a source file does not."""
    for change in call.changes:
        is_removal = change.action in (Action.DELETE, Action.MOVE) and not change.scripts
        is_gone = is_removal and not call.host.files.exists(change.path)
        if is_gone and not (change.destination and sources.among([change.destination])):
            yield _gone(change.path, call)


def _gone(path: str, call: Call) -> Remember:
    return call.note(f"deleted {path}")


def _has_text(path: str, call: Call) -> bool:
    status = call.host.files.status(path)
    return bool(status and status.st_size)


def _edit_call(path: str, call: Call) -> str:
    edit = f"{tool_call('Edit', file_path=path)} with old_string and new_string"
    return edit if call.has_read(path) else f"Read, then {edit}"
