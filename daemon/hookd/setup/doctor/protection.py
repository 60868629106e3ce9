"""Dead protection: a table that is switched on, and lacks what it needs in order to do anything."""

import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import re2

from hookd.analysis.results import with_plain_newlines
from hookd.clients.checks import Result, Status, fail, note, ok
from hookd.config.document import Table
from hookd.config.layers import Layer
from hookd.config.schema import NamedSettings
from hookd.config.scope import Area, Scope
from hookd.config.spelling import is_from_home, is_negation, normalized
from hookd.host.files import Kind
from hookd.model.needs import NeedsFiles, NeedsGrep, NeedsProgram, NeedsText
from hookd.model.paths import name_of
from hookd.model.places import PROFILE_NAMES
from hookd.model.text import counted
from hookd.setup.doctor.setup import Setup
from hookd.store.ledger import FILE_NAME


def check_protection(layers: tuple[Layer, ...], setup: Setup) -> Iterator[Result]:
    tables = [
        _TableInUse(layer, table, setup)
        for layer in layers
        for table in layer.document.tables
        if not layer.is_held and table.settings.action != "off"
    ]
    dead = list(dict.fromkeys(result for table in tables for result in table.results()))
    if tables:
        yield from dead or [ok(f"nothing is dead in {counted(len(tables), 'table')}")]


@dataclass(frozen=True)
class _TableInUse:
    layer: Layer
    table: Table
    setup: Setup

    @property
    def name(self) -> str:
        return f"{self.table.label} in {self.setup.host.show(self.layer.path)}"

    def results(self) -> Iterator[Result]:
        for client in self.setup.client_checks:
            if self.table.policy.name in client.capabilities.skipped_policies:
                yield note(f"{self.name} does not apply to {client.title}")
        for need in self.table.settings.needs():
            match need:
                case NeedsFiles() | NeedsText():
                    dead = [list(self._unmatched(line, need)) for line in need.patterns if not is_negation(line)]
                    if all(dead) or not (isinstance(need, NeedsFiles) and need.one_is_enough):
                        yield from chain.from_iterable(dead)
                case NeedsProgram(name) if not self._has_program(name):
                    yield self._missing_program(name)
                case NeedsGrep():
                    for checks in self.setup.client_checks.values():
                        for result in checks.search_tool():
                            yield Result(result.status, f"{self.name}: {result.message}", result.fix)

    def _missing_program(self, name: str) -> Result:
        problem = f"the program `{name}` is missing, or cannot be run"
        if self.layer.root is None and "/" in name and not os.path.isabs(name):  # each project has its own
            return note(f"{self.name}: in this project, {problem}")
        fix = "Install it on the PATH that your agent starts with, or correct `run`."
        return fail(f"{self.name}: {problem}", fix)

    def _unmatched(self, pattern: str, need: NeedsFiles | NeedsText) -> Iterator[Result]:
        matches = self._matches(pattern, list(filter(is_negation, need.patterns)))
        if (first := next(matches, None)) is None:
            problem, fix = f"the pattern `{pattern}` matches nothing", "Correct the pattern, or remove it."
        elif isinstance(need, NeedsText) and not self._any_holds(need.regex, chain([first], matches)):
            problem = f"{need.label} is already absent from every file that `{pattern}` matches"
            fix = "Put the text back, or correct the entry."
        else:
            return
        if not self._sees_all_of(pattern):
            yield note(f"{self.name}: in this project, {problem}")
        else:  # A rule of the user's own may be there to keep such files from being made.
            status = Status.WARN if isinstance(self.table.settings, NamedSettings) else Status.FAIL
            yield Result(status, f"{self.name}: {problem}", fix)

    def _sees_all_of(self, pattern: str) -> bool:
        """Whether the search covers all that the layer governs. An outer layer governs other projects too."""
        host, root = self.setup.host, self.layer.root
        if root is None:
            return is_from_home(normalized([pattern])[0])
        return bool(self._anchors(pattern)) or root in self._area([pattern]).search_starts(self._project, host)

    @property
    def _project(self) -> str | None:
        host = self.setup.host
        project = host.project_of(host.cwd)
        return None if project in ("/", host.places.home) else project

    def _area(self, lines: list[str]) -> Area:
        return Area(self.layer.root, lines, folds_case=self.layer.folds_case)

    def _anchors(self, pattern: str) -> list[str]:
        host, root = self.setup.host, self.layer.root or self.setup.root
        return [host.resolve(anchor, root) for anchor in self._area([pattern]).patterns_from(root, host).anchors]

    def _matches(self, pattern: str, negations: list[str]) -> Iterator[str]:
        host = self.setup.host
        scope = Scope((self._area([pattern, *negations]),), (self._area(list(self.table.settings.exclude)),))
        # A pattern may lead through a symlink, which a walk does not follow.
        for start in self._anchors(pattern) or sorted(scope.starts(self._project, host)):
            below = host.files.walk(start, lambda folder: scope.may_cover_below(folder, host))
            for path, kind in chain([(start, host.files.kind(start))], below):
                if kind and scope.covers(path, kind is Kind.FOLDER, host):
                    yield path

    def _any_holds(self, regex: str, paths: Iterable[str]) -> bool:
        files = self.setup.host.files
        for path in paths:
            if name_of(path) in (*PROFILE_NAMES, FILE_NAME):  # a profile or a ledger only quotes the text
                continue
            text = with_plain_newlines(files.read_text(files.resolve(path))) or ""
            if re2.search(regex.encode(), text.encode(errors="replace")):
                return True
        return False

    def _has_program(self, name: str) -> bool:
        """Whether the launcher would find the program, from the folder that it would run in."""
        host = self.setup.host
        folder = self.layer.root or host.project_of(host.cwd)
        search_path = os.pathsep.join(os.path.join(folder, entry) for entry in os.get_exec_path())
        return bool(shutil.which(os.path.join(folder, name) if "/" in name else name, path=search_path))
