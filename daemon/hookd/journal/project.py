"""One project's journal, as the event loop sees it. Every task runs on its lane, in a transaction of its own."""

import os
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from hookd.config.layers import Layers
from hookd.host import Host
from hookd.host.saving import make_private_folder
from hookd.journal.eviction import reconcile
from hookd.journal.lane import Lane
from hookd.journal.layout import folder_of, journals_folder, open_database
from hookd.journal.recording import Recording
from hookd.journal.space import Space
from hookd.journal.tree import Deadline
from hookd.journal.usage import AT_WATCH_LIMIT, SCANNED, WATCHED
from hookd.model.places import Places
from hookd.store.database import Database

SLICE_SECONDS = 0.02
# Events are taken in once they have paused for this long, and take no more than a share of the time.
QUIET_SECONDS = 0.2
MAX_DELAY_SECONDS = 2.0
SHARE_OF_TIME = 0.1
DRAIN_SECONDS = 0.03
# Without inotify, a call that stays open this long may be at a prompt, while a person goes on editing.
RESCAN_SECONDS = 1.0
IDLE_CHORE_SECONDS = 30.0

Result = TypeVar("Result")


class Project:
    def __init__(self, root: str, has_tree: bool, places: Places, layers: Layers, space: Space) -> None:
        self.root = root
        self.has_tree = has_tree
        self.folder = folder_of(root, places)
        self.last_used = time.monotonic()
        # These two are replaced as a whole, so the loop may read them.
        self.open_sessions: frozenset[str] = frozenset()
        self.background_sessions: frozenset[str] = frozenset()
        self._places = places
        self._layers = layers
        self._space = space
        self._share = space.share_of(self.folder)
        self._database: Database | None = None
        self._recording: Recording | None = None
        self._host: Host | None = None  # that of the last task
        self._first_event = self._last_event = self._resting_until = 0.0
        self._needs_tidying = False
        self._lane = Lane(self._chores)

    @property
    def is_starting(self) -> bool:
        return self._recording is None

    @property
    def has_backlog(self) -> bool:
        recording = self._recording
        return recording is not None and recording.tracker.tree.has_backlog

    @property
    def method(self) -> str | None:
        """How its changes are found."""
        detector = self._recording and self._recording.tracker.detector
        if not detector:
            return None
        return WATCHED if detector.watcher else AT_WATCH_LIMIT if detector.met_watch_limit else SCANNED

    def submit(
        self, task: Callable[[Recording, Host], Result], host: Host, session: str | None = None
    ) -> Future[Result]:
        """The task gets a fresh look at the machine from `host`'s folder. Tasks of different sessions take turns."""
        self.last_used = self._share.last_used = time.monotonic()
        return self._lane.submit(lambda: self._run_submitted(task, host), session)

    def close(self) -> Future[None]:
        done = self._lane.submit(self._close)
        self._lane.stop()
        return done

    def _run_submitted(self, task: Callable[[Recording, Host], Result], host: Host) -> Result:
        if self._share.needs_refill and not self.open_sessions and not self._lane.is_giving_way:
            self._close()  # A project that starts reads each file that has no copy.
        return self._run(task, host)

    def _run(self, task: Callable[[Recording, Host], Result], host: Host) -> Result:
        self._host = host
        if self._database is None:
            self._space.may_open.wait()
        try:
            with self._share.lock, self._open().transaction() as connection:
                recording = self._recording or self._new_recording(connection)
                result = task(recording, host.afresh())
                self._space.settle(recording.contents)
        except Exception:
            self._close()  # What is in memory no longer agrees with the database.
            raise
        self.open_sessions = frozenset(call.session for call in recording.calls)
        self.background_sessions = frozenset(
            call.session for call in recording.calls if call.in_background or call.left_at is not None
        )
        self._needs_tidying = True
        return result

    def _open(self) -> Database:
        if self._database is None:
            for folder in (journals_folder(self._places), self.folder):
                make_private_folder(folder)
            self._database = open_database(self.folder)
            self._share.is_open, self._share.needs_refill = True, False
            self._share.was_replaced |= self._database.was_replaced
        return self._database

    def _new_recording(self, connection: sqlite3.Connection) -> Recording:
        statement = "INSERT INTO project (root) SELECT ? WHERE NOT EXISTS (SELECT 1 FROM project)"
        connection.execute(statement, (os.fsencode(self.root),))
        self._recording = Recording(
            self.root, self.has_tree, self.folder, connection, self._layers, self._space, self._lane.give_way
        )
        reconcile(connection, self._recording.contents)
        return self._recording

    def _close(self) -> None:
        if self._recording:
            self._recording.tracker.close()
        if self._database:
            self._database.close()
            self._share.is_open = False
            self._share.was_replaced |= self._database.was_replaced
        self._recording = self._database = None

    def _chores(self) -> tuple[float, int | None]:
        recording, host, now = self._recording, self._host, time.monotonic()
        if not (recording and recording.tracker.detector and host):
            return IDLE_CHORE_SECONDS, None
        detector, watcher = recording.tracker.detector, recording.tracker.detector.watcher
        if now < self.last_used + DRAIN_SECONDS and not recording.tracker.tree.has_backlog:
            return DRAIN_SECONDS, None  # Calls come in runs, and each would have to wait for a chore.
        if recording.tracker.tree.has_backlog:
            self._chore(lambda: recording.tracker.tree.work_off_backlog(Deadline(now + SLICE_SECONDS)), host)
            return 0, None
        if watcher and watcher.drain():
            self._first_event, self._last_event = self._first_event or now, now
        is_waiting = any(call.age > RESCAN_SECONDS and not call.in_background for call in recording.calls)
        if detector.has_news:
            is_due = now > min(self._last_event + QUIET_SECONDS, self._first_event + MAX_DELAY_SECONDS)
            if is_due and now >= self._resting_until:
                self._rest_after(lambda: detector.work_ahead(skips_large=not is_waiting), host)
                self._first_event = 0.0
            return DRAIN_SECONDS, None
        if is_waiting and not watcher and self.has_tree and now >= self._resting_until + RESCAN_SECONDS:
            self._rest_after(lambda: detector.catch_up(scans=True), host)
        elif self._needs_tidying or now > self.last_used + IDLE_CHORE_SECONDS:
            self._chore(self._tidy, host)
            self._needs_tidying = False
        seconds = RESCAN_SECONDS if recording.calls and not watcher else IDLE_CHORE_SECONDS
        return seconds, watcher.fileno() if watcher else None

    def _tidy(self) -> None:
        if self._recording and self._recording.tracker.detector:
            self._recording.expire()
            self._recording.tidy_up()
            if not self._recording.calls:
                self._recording.tracker.detector.update_mirrors()
                self._share.do_chore(self._recording.database, self._recording.contents)

    def _rest_after(self, work: Callable[[], object], host: Host) -> None:
        started = time.monotonic()
        self._chore(work, host)
        self._resting_until = started + (time.monotonic() - started) / SHARE_OF_TIME

    def _chore(self, work: Callable[[], object], host: Host) -> None:
        def task(recording: Recording, fresh: Host) -> None:
            recording.tracker.tree.coverage = recording.tracker.guards.coverage(fresh)
            work()

        self._run(task, host)
