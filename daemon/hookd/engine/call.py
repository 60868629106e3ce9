"""One event, as a policy sees it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import TypeVar

from msgspec import Struct

from hookd.analysis.redaction import label_of, shape_of_call
from hookd.analysis.results import Results
from hookd.analysis.unsaved.risks import WorkAtRisk
from hookd.analysis.zones import Wipes, Zones
from hookd.config.layers import Layer
from hookd.config.rules import Plan, Rule
from hookd.config.scope import Area
from hookd.engine.findings import as_configured, was_told
from hookd.engine.prediction import Prediction
from hookd.engine.reading import has_read
from hookd.engine.written import WrittenFile, files_to_be_written, files_written
from hookd.host import Host
from hookd.model.effects import (
    HOLE,
    REMOVALS,
    Action,
    Discard,
    Effect,
    FileEffect,
    RemoteEffect,
    Run,
    TreeChange,
    Unknown,
    matching,
)
from hookd.model.events import Event, Moment
from hookd.model.findings import Finding
from hookd.model.launches import Launch, Output
from hookd.model.observed import Authors, Change, Observation
from hookd.model.paths import parent
from hookd.model.session import Fact, Remember, Session, Summary
from hookd.model.text import shorten, some_of

Touch = TypeVar("Touch", bound=FileEffect | Unknown)

_VERBS: dict[Action | None, str] = {
    Action.CREATE: "create",
    Action.OVERWRITE: "overwrite",
    Action.DELETE: "delete",
    Action.MOVE: "move",
    Action.CHANGE_MODE: "change the mode of",
}
_PAST_VERBS = {Action.CREATE: "created", Action.DELETE: "deleted", Action.CHANGE_MODE: "changed the mode of"}


@lru_cache(maxsize=256)
def _area(root: str | None, patterns: tuple[str, ...], folds_case: bool) -> Area:
    return Area(root, patterns, folds_case=folds_case)


class Call(Struct, frozen=True, kw_only=True):
    """One event, as one rule sees it.

    The lists of effects hold everything. `covers`, `reach` and `observed` say what the rule's table governs.
    """

    prediction: Prediction
    rule: Rule
    layers: tuple[Layer, ...]  # the settings files above the folders that the call touches
    plan: Plan  # the rules that they add up to
    observation: Observation = Observation()
    outputs: Mapping[Launch, Output] = {}  # of the programs that policies asked for
    others: Sequence[Summary] = ()  # the other live sessions, at a session's start, before a call and at a finish
    authors: Authors | None = None  # before a call, if there are such sessions and a journal
    revision: str | None = None  # at a finish: the same while the session changes nothing; None if that is not sure

    @property
    def event(self) -> Event:
        return self.prediction.event

    @property
    def host(self) -> Host:
        return self.prediction.host

    @property
    def session(self) -> Session:
        return self.prediction.session

    @property
    def effects(self) -> Sequence[Effect]:
        return self.prediction.effects

    @property
    def changes(self) -> Sequence[FileEffect]:
        return self.prediction.changes

    @property
    def looks(self) -> Sequence[FileEffect]:
        return self.prediction.looks

    @property
    def runs(self) -> Sequence[Run]:
        return self.prediction.runs

    @property
    def unknowns(self) -> Sequence[Unknown]:
        return self.prediction.unknowns

    @property
    def tree_changes(self) -> Sequence[TreeChange]:
        return self.prediction.tree_changes

    @property
    def discards(self) -> Sequence[Discard]:
        return self.prediction.discards

    @property
    def remote_effects(self) -> Sequence[RemoteEffect]:
        return self.prediction.remote_effects

    @property
    def programs(self) -> Set[str]:
        return self.prediction.programs

    @property
    def actions(self) -> Set[Action | None]:
        return self.prediction.actions

    @property
    def may_write(self) -> bool:
        return self.prediction.may_write

    @property
    def is_shell(self) -> bool:
        return self.prediction.is_shell

    @property
    def results(self) -> Results:
        return self.prediction.results

    @property
    def zones(self) -> Zones:
        return self.prediction.zones

    @property
    def wipes(self) -> Wipes:
        return self.prediction.wipes

    @property
    def risks(self) -> Sequence[WorkAtRisk]:
        return self.prediction.risks

    @property
    def applies_here(self) -> bool:
        """Whether the table governs the session's folder. Rules about commands and URLs go by this."""
        return self.covers(self.host.cwd, is_folder=True)

    def covers(self, path: str, *, is_folder: bool = False) -> bool:
        return self.rule.scope.covers(path, is_folder or self.host.files.is_folder(path), self.host)

    def excludes(self, path: str) -> bool:
        is_folder = self.host.files.is_folder(path)
        return any(area.holds(path, is_folder, self.host) for area in self.rule.scope.exceptions)

    def matches(self, patterns: tuple[str, ...], path: str) -> bool:
        """For patterns of the table other than its own `paths`."""
        return _area(self.rule.root, patterns, self.rule.folds_case).holds(path, False, self.host)

    def resolve(self, written: str) -> str:
        """A path in the table: relative to its profile, or in user settings to the session's project."""
        host, root = self.host, self.rule.root
        return host.resolve(written, host.beside(root, host.cwd) if root else host.project_of(host.cwd))

    def was_created(self, path: str) -> bool:
        """Whether this session made the file or folder. What others put into its folders or rewrote is not its own."""
        return self.prediction.authorship.is_own(path)

    def has_read(self, path: str) -> bool:
        """Whether this agent has seen the file."""
        return has_read(self.event, self.session, self.host, path)

    def was_told(self, finding: Finding) -> bool:
        """Whether the session has had this finding, which is one with `once`."""
        return was_told(as_configured(finding, self.rule), self.event, self.session)

    def observed(self) -> list[Change]:
        """The governed files that were found changed, less those that a person let the call change."""
        excused = {pair for call in self.observation.calls for pair in call.excused}
        changes = (change for change in self.observation.changes if (self.rule.name, change.path) not in excused)
        return [change for change in changes if self.covers(change.path)]

    def written_files(self) -> Iterator[WrittenFile]:
        """The governed text files that the call wrote, or before it those whose new text is known."""
        return files_to_be_written(self) if self.event.moment is Moment.BEFORE_CALL else files_written(self)

    def note(self, subject: str, *, in_context: bool = False) -> Remember:
        """Yield this for the session to remember it, or yield `Forget` of it. `remembers` asks for it.

        With `in_context` it holds for this agent alone, and until its context is compacted.
        """
        subject = f"{self.rule.name} {subject}"
        return Remember(Fact.IN_CONTEXT, subject, self.event.agent) if in_context else Remember(Fact.NOTED, subject)

    def remembers(self, note: Remember) -> bool:
        return note in self.session.facts

    def folder_for(self, folder: str) -> str:
        """Where the table's programs run for work in `folder`: beside its profile, or else at the project's top."""
        root, project = self.rule.root, self.host.project_of(folder)
        if root is None:
            return folder if project == "/" else project
        return self.host.beside(root, folder)

    def reach(self, effect: FileEffect | Unknown) -> Iterator[str]:
        """The governed paths that an effect touches, or for an unknown one may touch."""
        if isinstance(effect, Unknown):
            yield from filter(self.covers, effect.paths)
            if effect.target:
                yield from self._candidates(effect.target, effect)
        elif effect.sweep and effect.action is not Action.CREATE and not self.host.files.exists(effect.path):
            return  # a glob that matches nothing
        elif self.covers(effect.path, is_folder=effect.subtree):
            yield effect.path
        elif effect.alias and self.covers(effect.alias, is_folder=effect.subtree):
            yield effect.alias
        elif effect.subtree:
            yield from self.rule.scope.files_below(effect.path, self.host)

    def files_reached(self, change: FileEffect) -> Iterator[str]:
        """Like `reach`, but for a folder each governed file in it."""
        if change.subtree and change.action in REMOVALS:
            yield from self.rule.scope.files_below(change.path, self.host)
        elif not change.subtree and self.covers(change.path):
            yield change.path

    def _candidates(self, target: str, unknown: Unknown) -> Iterator[str]:
        anywhere = target.startswith(HOLE)
        folder = self.host.project_of(self.host.cwd) if anywhere else parent(target.partition(HOLE)[0])
        if not anywhere and self.covers(target):
            yield target
        elif unknown.action is not Action.CREATE and (folder != "/" or not anywhere):
            yield from matching(target, self.prediction.files_below(self.rule.scope, folder), subtree=unknown.subtree)

    def reached(self, effects: Iterable[Touch]) -> list[tuple[Touch, list[str]]]:
        """The governed paths of each step of the call, under the first effect that reaches one."""
        steps: dict[tuple[str, int], tuple[Touch, dict[str, None]]] = {}
        for effect in effects:
            self.host.budget.check()
            for path in self.reach(effect):
                steps.setdefault((effect.program, effect.step.group), (effect, {}))[1][path] = None
        return [(effect, list(paths)) for effect, paths in steps.values()]

    def describe(self, effect: FileEffect | Unknown, paths: Sequence[str]) -> str:
        """Such as "`sed -i` would change a.txt and b.txt (matched by *.txt)"."""
        cause = f"`{shorten(effect.program, 40)}`" + (f" in {self.show(effect.scripts[-1])}" if effect.scripts else "")
        verb = _VERBS.get(effect.action, "change")
        names = self.show_some(paths)
        if isinstance(effect, Unknown):
            return f"{cause} may {verb} {names} ({effect.reason})"
        if effect.subtree and paths[0] not in (effect.path, effect.alias):
            names += f" (inside {self.show(effect.path)})"
        elif effect.sweep:
            names += f" (matched by {shorten(effect.sweep, 40)})"
        return f"{cause} would {verb} {names}"

    def blame(self, changes: Sequence[Change]) -> str:
        """Such as "`make` changed a.txt", or with overlapping or background calls the candidates."""
        names, observation = self.show_some([change.path for change in changes]), self.observation
        verbs = {_PAST_VERBS.get(change.action, "changed") for change in changes}
        verb = verbs.pop() if len(verbs) == 1 else "changed"
        if observation.own and not observation.others:
            return f"{label_of(observation.own)} {verb} {names}"
        candidates = some_of(list(dict.fromkeys(map(label_of, observation.calls))), shown=4)
        return f"something {verb} {names} while {candidates} ran" + ("" if observation.own else " in the background")

    def quote(self, step: str | Sequence[str], limit: int = 60) -> str:
        """A step's source, or a run's arguments, for a message: masked first, and shortened afterwards."""
        shape = shape_of_call(self.event)
        return shorten(shape.step(step) if isinstance(step, str) else " ".join(shape.arguments(step)), limit)

    def show_some(self, paths: Sequence[str]) -> str:
        return some_of([*map(self.show, paths[:2]), *paths[2:]], shown=2)

    def show(self, path: str) -> str:
        return self.host.show(path)
