"""A call's effects, sorted by kind, and what follows from them. All the rules that judge one event share this."""

from collections.abc import Sequence

from hookd.analysis.results import Results
from hookd.analysis.unsaved.authorship import Authorship
from hookd.analysis.unsaved.risks import RiskAssessor, WorkAtRisk, may_endanger
from hookd.analysis.zones import WIPING, Wipes, Zones
from hookd.catalogue.names import program_of
from hookd.config.scope import Scope
from hookd.host import Host
from hookd.model.caching import cached_property
from hookd.model.effects import Discard, Effect, FileEffect, RemoteEffect, Run, TreeChange, Unknown
from hookd.model.events import Event, RunShell
from hookd.model.session import Session


class Prediction:
    def __init__(
        self, event: Event, effects: Sequence[Effect], session: Session, host: Host, *, is_guess: bool = False
    ) -> None:
        self.event = event
        self.effects = effects
        self.session = session
        self.host = host
        self.is_shell = isinstance(event.request, RunShell)
        self.is_guess = is_guess  # the command is one that an MCP tool may run

        files = [effect for effect in effects if isinstance(effect, FileEffect)]
        self.changes = [effect for effect in files if effect.changes]
        self.looks = [effect for effect in files if not effect.changes]
        self.runs = [effect for effect in effects if isinstance(effect, Run)]
        self.unknowns = [effect for effect in effects if isinstance(effect, Unknown)]
        self.tree_changes = [effect for effect in effects if isinstance(effect, TreeChange)]
        self.discards = [effect for effect in effects if isinstance(effect, Discard)]
        self.remote_effects = [effect for effect in effects if isinstance(effect, RemoteEffect)]

        self.programs = set(map(program_of, self.runs))
        self.actions = {effect.action for effect in files} | {unknown.action for unknown in self.unknowns}
        names_files = any(unknown.target or unknown.paths for unknown in self.unknowns)
        self.may_write = bool(self.changes or self.discards or names_files)
        self._files_below: dict[tuple[Scope, str], list[str]] = {}

    @cached_property
    def results(self) -> Results:
        return Results(self.changes, self.host.files)

    @cached_property
    def zones(self) -> Zones:
        return Zones(self.host, self.session.summary.project)

    @cached_property
    def authorship(self) -> Authorship:
        return Authorship(self.session, self.host.files)

    @cached_property
    def wipes(self) -> Wipes:
        """The steps that delete, move or chmod /, the home folder or a system folder, which are too large to walk."""
        return {} if self.actions.isdisjoint(WIPING) else self.zones.wipes((*self.changes, *self.unknowns))

    @cached_property
    def risks(self) -> list[WorkAtRisk]:
        """The unsaved work that the call would delete, overwrite or edit."""
        if not (self.may_write and any(map(may_endanger, self.effects))):
            return []
        assessor = RiskAssessor(self.host, self.zones, self.results, self.authorship)
        return list(assessor.risks(effect for effect in self.effects if effect.step.group not in self.wipes))

    def files_below(self, scope: Scope, folder: str) -> list[str]:
        """The answer is kept, since a loop can make thousands of unknowns in one folder."""
        if (scope, folder) not in self._files_below:
            self._files_below[scope, folder] = list(scope.files_below(folder, self.host))
        return self._files_below[scope, folder]
