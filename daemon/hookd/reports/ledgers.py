"""Which ledgers a command reads, and the rows that it wants from them."""

import heapq
import math
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from msgspec import Struct
from msgspec.structs import astuple

from hookd import clients
from hookd.analysis.redaction import mask_stored
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.model.caching import cached_property
from hookd.model.errors import HookdError
from hookd.model.paths import child, is_within, parent
from hookd.model.places import Places
from hookd.model.text import printable
from hookd.reports.lines import LineReader, Skipped, with_rotated
from hookd.reports.rows import Case, Row, clean, in_project
from hookd.reports.times import NO_TIME, moment_of
from hookd.store import ledger
from hookd.store import outcomes as outcome_file
from hookd.store.outcomes import OutcomeRecord
from hookd.store.tool_calls import ByDay, load_calls

POLL_SECONDS = 0.2


class Source(Struct, frozen=True):
    path: str
    project: str  # of the lines that name none
    only: str | None = None  # the one project whose lines are wanted from it


class Filter(Struct, frozen=True):
    rules: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
    path: str | None = None  # as `in_project` gives it
    session: str = ""
    clients: tuple[str, ...] = ()
    since: float = NO_TIME
    until: float = math.inf

    @property
    def is_narrow(self) -> bool:
        return self != Filter()

    def takes(self, row: Row, project: str) -> bool:
        return (
            (not self.rules or row.rule in self.rules)
            and (not self.decisions or row.decision in self.decisions)
            and (row.session or "").startswith(self.session)
            and (not self.clients or row.sender in self.clients)
            and (self.path is None or _lies_in(self.path, row, project))
            and self.since <= moment_of(row.time) < self.until
        )


class Ledgers:
    """The ledgers to read: the current project's, every known project's with `everywhere`, or one `file`."""

    def __init__(self, *, everywhere: bool = False, file: str | None = None) -> None:
        if everywhere and file:
            raise HookdError("give --all or --ledger, not both.")
        self.places = Places.from_environment()
        self.host = Host(clients.client(), self.places, os.environ, os.getcwd(), Budget(math.inf))
        self.checkout = self.host.project_of(self.host.cwd)
        self.project = self.host.main_checkout(self.checkout)
        self.everywhere = everywhere
        self.skipped: Skipped = Counter()
        self._reader = LineReader(Row, ledger.FORMAT_VERSION, self.skipped)
        self._calls = {} if file else load_calls(self.places)
        self.file = file
        self.sources = [self._named(file) if file else self._in_state_folder()]
        if not file:
            self.include(dict.fromkeys([self.project, *(self._calls if everywhere else ())]))
        self.title = clean(file or ("all projects" if everywhere else self.project))

    @cached_property
    def outcomes_and_mistakes(self) -> tuple[dict[str | None, str], set[str]]:
        """Each entry's outcome, and the entries that are marked as mistakes. Rotation bounds their number."""
        outcomes: dict[str | None, str] = {}
        mistakes = set()
        reader = LineReader(OutcomeRecord, outcome_file.FORMAT_VERSION, self.skipped)
        for source in self.sources:
            for record in reader.read_all(child(parent(source.path), outcome_file.FILE_NAME)):
                if record.outcome:
                    outcomes[record.id] = record.outcome
                if record.mistake:
                    mistakes.add(record.id)
                elif record.mistake is not None:
                    mistakes.discard(record.id)
        return outcomes, mistakes

    @property
    def calls(self) -> ByDay:
        wanted = self._calls.values() if self.everywhere else [self._calls.get(printable(self.project), {})]
        return sum(map(Counter, wanted), Counter())

    def include(self, projects: Iterable[str]) -> None:
        """Read these projects' ledgers too."""
        for project in projects:
            folder = child(project, ledger.PROJECT_FOLDER)
            source = Source(child(folder, ledger.FILE_NAME), project)
            if os.path.islink(folder):
                self.skipped["files"] += 1
            elif source not in self.sources:
                self.sources.append(source)

    def rows(self, source: Source, wanted: Filter) -> Iterator[Row]:
        return _wanted(self._reader.read_all(source.path), source, wanted)

    def newest(self, wanted: Filter, limit: int) -> list[Case]:
        """The newest `limit` entries, oldest first."""
        found = ((row, source) for source in self.sources for row in self.rows(source, wanted))
        ranked = ((moment_of(row.time), order, row, source) for order, (row, source) in enumerate(found))
        return [self.case(row, source.project) for *_, row, source in sorted(heapq.nlargest(limit, ranked))]

    def find(self, start: str) -> tuple[Row, Source]:
        """The entry with this id, or else the only one whose id starts so."""
        found: dict[str, tuple[Row, Source]] = {}
        for source in self.sources:
            for row in self.rows(source, Filter()):
                if row.id == start:
                    return row, source
                if row.id and row.id.startswith(start) and len(found) < 2:
                    found[row.id] = (row, source)
        if len(found) != 1:
            raise HookdError(f"{'several entries have' if found else 'no entry has'} an id that starts with {start!r}.")
        return found.popitem()[1]

    def follow(self, wanted: Filter, limit: int) -> Iterator[Case]:
        """The newest entries, then each new one as it is written, across rotations."""
        files = {source: self._reader.open(source.path) for source in self.sources}
        for present in filter(None, files.values()):
            present.seek(0, os.SEEK_END)
        first = self.newest(wanted, limit)
        yield from first
        shown = {case.id for case in first if case.id}
        while True:
            for source, file in files.items():
                is_replaced = _is_replaced(file, source.path)  # asked first, so that the old file's last lines count
                if file:
                    rows = _wanted(self._reader.read(file, is_growing=True), source, wanted)
                    yield from (self.case(row, source.project) for row in rows if row.id not in shown)
                if is_replaced:
                    if file:
                        file.close()
                    files[source] = self._reader.open(source.path)
            time.sleep(POLL_SECONDS)

    def case(self, row: Row, project: str) -> Case:
        outcomes, mistakes = self.outcomes_and_mistakes
        row = mask_stored(row)
        fields: list[Any] = [clean(value) if isinstance(value, str) else value for value in astuple(row)]
        case = Case(*fields)
        case.client = case.sender
        case.file = row.path and clean(in_project(row.path, row.project, project) or ".")
        case.project = case.project or clean(project)
        case.outcome = outcomes.get(row.id)
        case.mistake = row.id in mistakes
        return case

    def _named(self, file: str) -> Source:
        path = os.path.realpath(file)
        if not any(map(os.path.isfile, with_rotated(path))):
            raise HookdError(f"{printable(file)} is not a file.")
        owner, is_owned, _ = path.rpartition(f"/{ledger.PROJECT_FOLDER}/")
        return Source(path, owner if is_owned else self.project)

    def _in_state_folder(self) -> Source:
        only = None if self.everywhere else printable(self.project)
        return Source(child(self.places.state, ledger.FILE_NAME), self.project, only)


def _lies_in(folder: str, row: Row, project: str) -> bool:
    """Whether the row's path is in `folder`. An empty `folder` is the project's root."""
    if not row.path:
        return False
    path = in_project(row.path, row.project, project)
    return is_within(path, folder) if folder else not path.startswith("/")


def _wanted(rows: Iterator[Row], source: Source, wanted: Filter) -> Iterator[Row]:
    if only := source.only:
        rows = (row for row in rows if row.project == only or (not row.project and is_within(row.path or "", only)))
    return rows if wanted == Filter() else (row for row in rows if wanted.takes(row, source.project))


def _is_replaced(file: BinaryIO | None, path: str) -> bool:
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return not file or not os.path.samestat(status, os.fstat(file.fileno())) or status.st_size < file.tell()
