"""A command that runs in a container or on another machine.

It is followed in an empty file system, which holds only what is mounted from this one. An effect on a mounted path
becomes one on the local path. Any other becomes a `RemoteEffect`, so no rule takes its path for a local one.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hookd.host.files import Kind
from hookd.model.effects import (
    HOLE,
    Action,
    BaseEffect,
    Discard,
    Effect,
    FileEffect,
    GitCall,
    GitPlace,
    RemoteEffect,
    Run,
    TreeChange,
    Unknown,
)
from hookd.model.paths import is_within, moved, parent, upwards
from hookd.shell.interpreter import Shell
from hookd.shell.invocation import Invocation
from hookd.shell.overlay import Entry
from hookd.shell.state import State, Value
from hookd.shell.values import Stream

HOME = "/home/~"  # stands for the home folder of whoever runs the command there


class Mount(Struct, frozen=True):
    target: str
    source: str | None = None  # the local path; None for a volume, or a path that is not known
    is_writable: bool = True


class Machine(Struct, frozen=True):
    kind: str  # such as "host" or "container"
    name: str = ""
    folder: str = HOLE
    environment: Mapping[str, str] = {}
    mounts: Sequence[Mount] = ()
    is_disposable: bool = False  # its files, mounts aside, last only as long as the command

    @property
    def label(self) -> str:
        return f"the {self.kind} {self.name}" if self.name.strip(HOLE) else f"a remote {self.kind}"

    def mount_of(self, path: str) -> Mount | None:
        holders = (mount for mount in self.mounts if is_within(path, mount.target))
        return max(holders, key=lambda mount: len(mount.target), default=None)

    def local(self, path: str | None) -> str | None:
        mount = self.mount_of(path) if path else None
        return moved(path, mount.target, mount.source) if path and mount and mount.source else None


def run_elsewhere(run: Invocation, command: Sequence[str], machine: Machine, *, has_terminal: bool = True) -> None:
    if not command:
        return
    outer, shell = run.shell, _shell_on(machine, run)
    if run.stdin.is_typed and not has_terminal:
        shell.stdin = Stream()
    variables: dict[str, Value] = {"HOME": HOME, "TMPDIR": "/tmp", **machine.environment}
    shell.run_program(list(command), State(machine.folder, variables, exported=frozenset(variables)), run.source)
    if run.stdout is outer.terminal:
        for read in shell.stdout.reads:
            read.shown = True
    else:
        run.stdout.producers += shell.stdout.producers
    outer.printed_to += shell.printed_to
    outer.has_doubted |= shell.has_doubted
    if machine.mounts:
        outer.met_hole |= shell.met_hole
        outer.skipped_list |= shell.skipped_list
    for effect in shell.effects:
        outer.budget.check()
        outer.effects += _seen_from_outside(effect, machine, shell.machine)


def _shell_on(machine: Machine, run: Invocation) -> Shell:
    outer = run.shell
    shell = Shell(outer.host, outer.resolves_lists, earlier=outer)
    shell.machine = f"{machine.label} on {outer.machine}" if outer.machine else machine.label
    shell.stdin, shell.doubt, shell.scripts = run.stdin, outer.doubt, outer.scripts
    shell.depth, shell.step, shell.within = outer.depth, run.step, outer.within
    if run.stdout is not outer.terminal:
        shell.terminal = outer.terminal
    shell.files.put("/", Entry(Kind.FOLDER))
    for mount in sorted(machine.mounts, key=lambda mount: len(mount.target)):
        for folder in reversed(list(upwards(parent(mount.target)))):
            if not shell.files.exists(folder):
                shell.files.put(folder, Entry(Kind.FOLDER))
        entry = run.files.entry(mount.source) if mount.source else None
        shell.files.put(mount.target, entry if entry and entry.kind else Entry(Kind.FOLDER))
    return shell


def _seen_from_outside(effect: Effect, machine: Machine, label: str) -> Iterator[Effect]:
    match effect:
        case RemoteEffect():
            yield effect
        case Run():
            folder, git = machine.local(effect.folder) or HOLE, _local_git(effect.git, machine)
            yield replace(effect, folder=folder, machine=effect.machine or label, git=git)
        case FileEffect():
            yield from _on_files(effect, effect.path, machine, label)
        case Unknown(target=str(target)):
            yield from _on_files(effect, target, machine, label)
        case Unknown() if paths := [path for path in effect.paths if _is_shared(path, machine)]:
            yield replace(effect, paths=tuple(filter(None, map(machine.local, paths))))
        case TreeChange() if _is_shared(effect.place.checkout, machine):
            yield replace(effect, place=_local_place(effect.place, machine))
        case Discard() if _is_shared(effect.place.checkout, machine):
            named = tuple(filter(None, map(machine.local, effect.named)))
            yield replace(effect, place=_local_place(effect.place, machine), named=named, earlier=())
        case Discard() if machine.mounts or not machine.is_disposable:
            yield _remote(effect, label, discarded=effect.what, names=effect.names)


def _local_git(git: GitCall | None, machine: Machine) -> GitCall | None:
    if git and git.place and _is_shared(git.place.checkout, machine):
        return replace(git, place=_local_place(git.place, machine))
    return None


def _on_files(effect: FileEffect | Unknown, path: str, machine: Machine, label: str) -> Iterator[Effect]:
    is_look = isinstance(effect, FileEffect) and not effect.changes
    mount = machine.mount_of(path)
    if mount and not (mount.is_writable or is_look):
        return
    if local := machine.local(path):
        yield _at(effect, local, machine)
    elif mount or not machine.is_disposable or (machine.mounts and path.startswith(HOLE)):
        is_shown = isinstance(effect, FileEffect) and effect.shown
        yield _remote(effect, label, action=effect.action, path=path, subtree=effect.subtree, shown=is_shown)
    if effect.subtree and not is_look:
        for inner in machine.mounts:
            if inner.target != path and is_within(inner.target, path):
                yield from _on_files(effect, inner.target, replace(machine, mounts=[inner]), label)


def _at(effect: FileEffect | Unknown, local: str, machine: Machine) -> Effect:
    if isinstance(effect, Unknown):
        return replace(effect, target=local)
    destination = machine.local(effect.destination)
    # What is moved out of the mount is gone from this machine.
    action = Action.DELETE if effect.action is Action.MOVE and not destination else effect.action
    return replace(effect, action=action, path=local, alias=None, destination=destination, spelled_out=False)


def _is_shared(path: str, machine: Machine) -> bool:
    mount = machine.mount_of(path)
    return bool(mount and mount.source and mount.is_writable)


def _local_place(place: GitPlace, machine: Machine) -> GitPlace:
    return GitPlace(machine.local(place.checkout) or HOLE, machine.local(place.folder) or HOLE)


def _remote(effect: Effect, label: str, **details: Any) -> RemoteEffect:
    common = {name: getattr(effect, name) for name in BaseEffect.__struct_fields__}
    return RemoteEffect(**common, machine=label, **details)
