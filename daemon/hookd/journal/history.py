"""The journals as the commands read them: which calls changed what. It needs no daemon, and writes nothing."""

import heapq
import math
import os
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import asdict, replace

from hookd.host import Host
from hookd.journal.contents import Contents, read_only
from hookd.journal.layout import all_folders, database_path, folder_of, require_known_format
from hookd.journal.roots import root_of
from hookd.journal.states import State, state_from
from hookd.model.caching import cached_property
from hookd.model.errors import HookdError
from hookd.model.paths import is_within, upwards
from hookd.model.text import printable

_CALL = "number, id, time, client, session, agent, tool, command, in_background, is_partial, open IS NOT NULL"
_CHANGE = "path, first, last, before_mode, before_size, before_content, after_mode, after_size, after_content"


class Selection(Struct, frozen=True, kw_only=True):
    """Every field that is set narrows it. The start of an id or a session is enough."""

    id: str = ""  # a call's, or a ledger entry's, which stands for the changes to the paths that it names
    session: str = ""
    since: float = -math.inf  # by when the call began
    paths: tuple[str, ...] = ()  # absolute, each with all that is below it
    skips_folders: bool = False  # leave out calls that changed nothing else


class PathChange(Struct, gc=False):
    """`first` and `last` order all the changes of one project."""

    path: str
    first: int
    last: int
    before: State | None
    after: State | None
    shared_with: tuple[str, ...] = ()  # the ids of calls that ran at the same time, and have this change too

    @property
    def is_of_folder(self) -> bool:
        return all(state.is_folder for state in (self.before, self.after) if state)


class PastCall(Struct):
    project: "ProjectHistory"
    number: int  # calls of one project began in this order
    id: str
    time: float
    client: str
    session: str
    agent: str
    tool: str
    command: str | None
    in_background: bool  # a person's edits in that time cannot be told from its own
    is_partial: bool  # it may have changed more than is recorded
    is_open: bool  # it is still running, or its client was killed
    # The selected ones, oldest first. A path has several if someone else changed it in between.
    changes: list[PathChange] = []


class UnknownId(HookdError):
    """No journal has a call or a ledger entry with this id."""


class ProjectHistory:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.database = read_only(folder)

    @cached_property
    def root(self) -> str:
        """Empty while the daemon is still setting the database up."""
        (version,) = self.database.execute("PRAGMA user_version").fetchone()
        require_known_format(self.database, self.folder)
        row = version and self.database.execute("SELECT root FROM project").fetchone()
        return os.fsdecode(row[0]) if row else ""

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.folder, self.database)

    @property
    def has_open_calls(self) -> bool:
        return self.database.execute("SELECT 1 FROM calls WHERE open IS NOT NULL").fetchone() is not None

    def starting_with(self, start: str, table: str, column: str) -> set[str]:
        """A few of the column's values that start so, and always the one that equals it."""
        query = f"SELECT DISTINCT {column} FROM {table} WHERE {column} BETWEEN ? AND ? ORDER BY 1 LIMIT 2"
        start = printable(start)
        return {value for (value,) in self.database.execute(query, (start, start + chr(sys.maxunicode)))}

    def calls(self, selection: Selection) -> Iterator[PastCall]:
        """Newest first. The selection's id and session have to be whole."""
        query = f"""
            SELECT {_CALL} FROM calls WHERE time >= :since
            {"AND session = :session" if selection.session else ""}
            {"AND (id = :id OR number IN (SELECT call FROM findings WHERE id = :id))" if selection.id else ""}
            ORDER BY number DESC
        """
        for row in self.database.execute(query, asdict(selection)):
            call = PastCall(self, *row)
            call.changes = self._changes(call.number)
            if selection.paths:
                call.changes = _within(selection.paths, call.changes)
            if selection.id not in ("", call.id):
                call.changes = _within(self._named_by(selection.id, call), call.changes)
            if any(not (selection.skips_folders and change.is_of_folder) for change in call.changes):
                yield call

    def mark_shared(self, calls: Sequence[PastCall]) -> None:
        by_path = defaultdict[str, dict[tuple[str, int], PathChange]](dict)
        for call in calls:
            for change in call.changes:
                by_path[change.path][call.id, change.first] = change
        query = """
            SELECT id, first, last FROM changes JOIN calls ON number = call
            WHERE path = ? AND first <= ? AND last >= ? ORDER BY first
        """
        for path, changes in by_path.items():
            span = max(c.last for c in changes.values()), min(c.first for c in changes.values())
            for one, other in _overlapping(self.database.execute(query, (os.fsencode(path), *span))):
                if (shared := changes.get(one)) and other not in shared.shared_with:
                    shared.shared_with += (other,)

    def entries_about(self, call: PastCall) -> set[str]:
        """The ids of the ledger's entries about its files."""
        return {id_ for (id_,) in self.database.execute("SELECT id FROM findings WHERE call = ?", (call.number,))}

    def paths_with(self, content: bytes) -> set[str]:
        """Where a call found or left this content, and where an unsaved file has it now."""
        query = "SELECT path FROM changes WHERE before_content = ?1 OR after_content = ?1"
        paths = {path for (path,) in self.database.execute(query, (content,))}
        rows = self.database.execute("SELECT folder, name FROM files WHERE content = ? AND is_copy", (content,))
        return set(map(os.fsdecode, paths.union(map(b"/".join, rows))))

    def entry_about(self, call: PastCall, path: str) -> str | None:
        query = "SELECT id FROM findings WHERE call = ? AND path = ?"
        row = self.database.execute(query, (call.number, os.fsencode(path))).fetchone()
        return str(row[0]) if row else None

    def _changes(self, call: int) -> list[PathChange]:
        rows = self.database.execute(f"SELECT {_CHANGE} FROM changes WHERE call = ? ORDER BY first", (call,))
        return [
            PathChange(os.fsdecode(row[0]), row[1], row[2], state_from(*row[3:6]), state_from(*row[6:])) for row in rows
        ]

    def _named_by(self, entry: str, call: PastCall) -> list[str]:
        rows = self.database.execute("SELECT path FROM findings WHERE call = ? AND +id = ?", (call.number, entry))
        return [os.fsdecode(path) for (path,) in rows]


class History:
    """All projects' journals, as seen from `host`'s folder, which need not exist any more."""

    def __init__(self, host: Host) -> None:
        self.unreadable: dict[str, str] = {}  # the cause, by database; such a journal is passed over
        self.host = host
        self._opened: dict[str, ProjectHistory | None] = {}

    def close(self) -> None:
        for project in filter(None, self._opened.values()):
            project.database.close()

    def projects(self, selection: Selection) -> list[ProjectHistory]:
        """Those that have the id or the session. With neither, this project, and those that hold the paths."""
        if selection.id:
            return self._having(selection.id, ("calls", "id"), ("findings", "id"))[1]
        if selection.session:
            return self._having(selection.session, ("calls", "session"))[1]
        found = [self._around(path) for path in (self.host.cwd, *selection.paths)]
        if not found[0] and not root_of(self.host, self.host.project_of(self.host.cwd)):
            found[0] = self._at(self.host.places.home)
        return list(dict.fromkeys(filter(None, found)))

    def whole_id(self, start: str) -> str | None:
        """The id of a call or a ledger entry that starts so. Raises `HookdError` if several do."""
        return _only(start, self._having(start, ("calls", "id"), ("findings", "id"))[0], "calls or entries")

    def whole_session(self, start: str) -> str | None:
        """None too for a session that changed nothing. Raises `HookdError` if several start so."""
        return _only(start, self._having(start, ("calls", "session"))[0], "sessions")

    def calls(self, selection: Selection, limit: int | None = None) -> list[PastCall]:
        """The newest `limit` calls that have a selected change, newest first. Raises `UnknownId`."""
        id_ = selection.id and self.whole_id(selection.id)
        session = selection.session and self.whole_session(selection.session)
        if id_ is None:
            raise UnknownId(
                f"no recorded call has an id that starts with {selection.id!r}. `hookd changes` lists them."
            )
        if session is None:
            return []
        whole = replace(selection, id=id_, session=session)
        projects = self.projects(whole)
        merged = heapq.merge(*(project.calls(whole) for project in projects), key=lambda call: -call.time)
        calls = list(islice(merged, limit))
        for project in projects:
            project.mark_shared([call for call in calls if call.project is project])
        return calls

    def _having(self, start: str, *columns: tuple[str, str]) -> tuple[set[str], list[ProjectHistory]]:
        """The values that start so, and the projects that have one."""
        found = {
            project: {value for column in columns for value in project.starting_with(start, *column)}
            for project in filter(None, map(self._open, all_folders(self.host.places)))
        }
        return set[str]().union(*found.values()), [project for project, values in found.items() if values]

    def _around(self, path: str) -> ProjectHistory | None:
        """The innermost project that holds the path. The home folder's journal is that of no project."""
        home = self.host.places.home
        return next(filter(None, (self._at(above) for above in upwards(path) if not is_within(home, above))), None)

    def _at(self, root: str) -> ProjectHistory | None:
        return self._open(folder_of(root, self.host.places))

    def _open(self, folder: str) -> ProjectHistory | None:
        if folder not in self._opened:
            self._opened[folder] = None
            try:
                if os.path.exists(database_path(folder)) and (project := ProjectHistory(folder)).root:
                    self._opened[folder] = project
            except sqlite3.Error as error:
                self.unreadable[database_path(folder)] = str(error)
        return self._opened[folder]


def _only(start: str, found: Collection[str], kind: str) -> str | None:
    if start in found:
        return start
    if len(found) > 1:
        raise HookdError(f"several {kind} have an id that starts with {start!r}. Give more of it.")
    return next(iter(found), None)


def _within(paths: Collection[str], changes: list[PathChange]) -> list[PathChange]:
    wanted = set(paths)
    return [change for change in changes if not wanted.isdisjoint(upwards(change.path))]


def _overlapping(rows: Iterator[tuple[str, int, int]]) -> Iterator[tuple[tuple[str, int], str]]:
    """For one path's rows, ordered by `first`: each row as its call and `first`, with each call that overlaps it."""
    running: list[tuple[str, int, int]] = []
    for call, first, last in rows:
        running = [row for row in running if row[2] >= first]
        for other, others_first, _ in running:
            if other != call:
                yield (call, first), other
                yield (other, others_first), call
        running.append((call, first, last))
