"""Deletion stays inside the project, its worktrees and the temp folders.

    [delete-scope]
    extra = ["~/.cache/my-tool", "../generated"]

Asks before `rm ~/.zshrc` or `rm -rf ../other`, whether or not the target exists. `rm -rf "$UNSET"/build` is judged as
what it expands to. What the session itself has made may go, wherever it is, but not a file that someone else has put
into one of its folders. `extra` lists more folders.

A package manager's cache may go, such as `~/.cache/pip` or `~/.npm`. So may what is inside a folder that you gave the
session with `/add-dir`, `--add-dir` or `permissions.additionalDirectories`, unless that is the home or a system
folder.
"""

from collections.abc import Iterator

from hookd.api import (
    HOLE,
    Action,
    Allowance,
    Call,
    Decision,
    FileEffect,
    Finding,
    Moment,
    Run,
    Settings,
    Unknown,
    policy,
)
from hookd.catalogue.arguments import has_anywhere
from hookd.catalogue.lookup import arguments_of, listed_name
from hookd.catalogue.rehearsals import is_rehearsal
from hookd.model.effects import Step
from hookd.model.paths import is_within, parent, upwards
from hookd.model.session import Remember

# Commands that empty a folder. If the folder is missing they have no delete effect, but it still counts as a target.
CLEARERS = {"rsync": "--del|--delete*", "find": "-delete"}


class ScopeSettings(Settings, frozen=True):
    extra: Allowance[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        if not all(map(str.strip, self.extra)):
            raise ValueError("`extra` holds an empty entry")


@policy("delete-scope", default=True)
def delete_scope(call: Call, settings: ScopeSettings) -> Iterator[Finding]:
    if Action.DELETE not in call.actions and CLEARERS.keys().isdisjoint(call.programs):
        return
    steps: dict[int, tuple[FileEffect | Unknown, dict[str, None]]] = {}
    for effect, path in _deletions(call):
        call.host.budget.check()
        if not _is_in_scope(path, call, settings) and call.applies_here:
            steps.setdefault(effect.step.group, (effect, {}))[1][path] = None
    for effect, found in steps.values():
        paths = list(found)
        first, *others = paths
        yield Finding(
            first,
            f"`{effect.program}` would delete {call.show_some(paths)}, outside the project",
            "Check the path, and any variable in it. If it is meant, leave it to the user.",
            Decision.ASK,
            certain=isinstance(effect, FileEffect),
            also=tuple(others),
            unless="destructive",
        )


@policy("delete-scope", at=Moment.FOLDER_ADDED)
def note_added_folder(call: Call, settings: ScopeSettings) -> Iterator[Remember]:
    folder = call.host.resolve(call.event.added_folder, call.host.cwd)
    if call.event.added_folder and not call.zones.is_vital(folder):
        yield call.note(f"added {folder}")


def _deletions(call: Call) -> Iterator[tuple[FileEffect | Unknown, str]]:
    """The deletions whose folder is known, except of what another step of the command has made."""
    makers: dict[str, Step] = {}
    clearing = {run.step for run in call.runs if _clears(run)}
    for effect in (effect for effect in call.effects if type(effect) is FileEffect):
        is_missing = effect.action in (Action.CREATE, Action.LIST) and not call.host.files.exists(effect.path)
        is_deleted = effect.action is Action.DELETE or (is_missing and effect.step in clearing and not effect.sweep)
        if is_deleted and all(makers.get(above, effect.step) == effect.step for above in upwards(effect.path)):
            yield effect, effect.path
        if is_missing and effect.action is Action.CREATE:
            makers[effect.path] = effect.step
    for unknown in call.unknowns:
        if unknown.action is Action.DELETE and unknown.target and not unknown.target.startswith(HOLE):
            yield unknown, unknown.target


def _clears(run: Run) -> bool:
    if (options := CLEARERS.get(listed_name(run))) is None:
        return False
    arguments = arguments_of(run)
    return has_anywhere(options, arguments) and not is_rehearsal(arguments)


def _is_in_scope(path: str, call: Call, settings: ScopeSettings) -> bool:
    return (
        call.zones.is_in_project(path)
        or call.zones.is_disposable(path)
        or any(is_within(path, call.resolve(folder)) for folder in settings.extra)
        or call.was_created(path)
        or call.excludes(path)
        or call.zones.is_in_added_folder(path)
        or any(call.remembers(call.note(f"added {folder}")) for folder in upwards(parent(path)))
    )
