"""The room that all projects' copies share: one cap, and a reserve on the disk.

The size of a journal is measured and never tallied, so no failed transaction or crash can leave it wrong.
"""

from __future__ import annotations

import math
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby

from hookd.config.journal import DEFAULTS
from hookd.journal.contents import Contents, read_only
from hookd.journal.eviction import Candidate, Rank, candidates, choose, evict
from hookd.journal.layout import all_folders, journals_folder, open_database, require_known_format, writable
from hookd.model.errors import HookdError
from hookd.model.places import Places

# A project's first copies leave the rest of the cap to the files that calls change.
FIRST_COPIES_SHARE = 0.8
# Ranking all copies takes time, so an eviction frees this share of the cap more than it has to.
SPARE_SHARE = 0.05
DISK_RESERVE_BYTES = 512 << 20
DISK_RESERVE_SHARE = 0.1  # of a disk that is too small for that
IDLE_SECONDS = 300
LOCK_SECONDS = 0.2
# Freed rows do not always free whole pages.
EVICTION_ROUNDS = 3
RETRY_SECONDS = 2.0


@dataclass
class Share:
    """One project's part of the store."""

    # Held for each transaction, so that no copy goes between being found and being referred to.
    lock: threading.RLock = field(default_factory=threading.RLock)
    size: int = 0
    committed_size: int = 0
    transactions: int = 0
    is_open: bool = False
    last_used: float = -math.inf
    smallest_refused: float = math.inf
    needs_refill: bool = False  # It has files without a copy, for which there may be room now.
    was_replaced: bool = False  # A corrupt database has been set aside.
    # For each urgency, a shortfall that eviction could not meet, and until when that is believed.
    hopeless: dict[bool, tuple[float, float]] = field(default_factory=dict)
    chore: Callable[[sqlite3.Connection, Contents], None] | None = None  # what the sweep leaves to the lane

    def do_chore(self, database: sqlite3.Connection, contents: Contents) -> None:
        chore, self.chore = self.chore, None
        if chore:
            chore(database, contents)


class Space:
    """Each project's lane calls it, and so does the sweep."""

    def __init__(self, places: Places) -> None:
        self.settings = DEFAULTS
        self.may_open = threading.Event()  # Clear while `forget` erases.
        self.may_open.set()
        self.upkeep = threading.Lock()  # The sweep and `forget` both remove whole journals, so they take turns.
        self._places = places
        self._shares: dict[str, Share] = {}
        self._is_surveyed = False
        self._counting = threading.Lock()

    @property
    def size(self) -> int:
        return sum(share.size for share in list(self._shares.values()))

    def share_of(self, folder: str) -> Share:
        return self._shares.get(folder) or self._shares.setdefault(folder, Share())

    def take(
        self, size: int, database: sqlite3.Connection, contents: Contents, *, is_urgent: bool, is_guarded: bool = False
    ) -> bool:
        """Make room for a copy. One that `is_urgent` is of a file that has just changed, or is about to.

        One that `is_guarded` is refused only for the disk's sake.
        """
        self._survey()
        share = self.share_of(contents.folder)
        for rounds_left in reversed(range(EVICTION_ROUNDS + 1)):
            share.size = contents.size()
            with self._counting:
                shortfall = self.shortfall(size, is_urgent=is_urgent)
                if shortfall <= 0:
                    share.size += size
                    return True
            if not (rounds_left and self._evict_for(shortfall, database, contents, is_urgent)):
                break
        if is_guarded and self._disk_shortfall(size, reserve_share=0.5) <= 0:
            return True
        share.smallest_refused = min(share.smallest_refused, size)
        return False

    def settle(self, contents: Contents) -> None:
        """Call it at the end of each transaction."""
        share = self.share_of(contents.folder)
        share.size = share.committed_size = contents.size()
        share.transactions += 1
        contents.pinned.clear()

    def shortfall(self, size: float, *, is_urgent: bool) -> float:
        """The bytes that have to go before so many more fit."""
        cap = self.settings.max_bytes * (1 if is_urgent else FIRST_COPIES_SHARE)
        return max(self.size + size - cap, self._disk_shortfall(size))

    def candidates(self, own: Iterable[Candidate] = (), *, except_in: str | None = None) -> list[Candidate]:
        """The copies that may go, in that order. It takes no lock, so `evict` looks again."""
        found = list(own)
        for folder in all_folders(self._places):
            if folder != except_in:
                with suppress(sqlite3.Error), closing(read_only(folder)) as database:
                    found += candidates(folder, database, is_idle=self._is_idle(folder))
        return sorted(found)

    def evict(self, chosen: Iterable[Candidate]) -> None:
        """Never from the caller's own project. A project that is busy keeps its copies."""
        by_folder = sorted(chosen, key=lambda one: one.folder)
        for folder, group in groupby(by_folder, key=lambda one: one.folder):
            with suppress(TimeoutError, sqlite3.Error, HookdError):
                self._evict_from(folder, {one.id: one.rank for one in group})

    @contextmanager
    def visit(self, folder: str, seconds: float = LOCK_SECONDS) -> Iterator[tuple[sqlite3.Connection, Contents]]:
        """A transaction on a journal, from outside its lane. Raises `TimeoutError`, `sqlite3.Error`, `HookdError`."""
        with self.holding(folder, seconds) as share, closing(writable(folder)) as database:
            contents = Contents(folder, database)
            try:
                require_known_format(database, folder)
                with database:
                    yield database, contents
                    contents.shrink()
            except sqlite3.DatabaseError:
                if not share.is_open:  # Otherwise its own lane will meet the fault.
                    database.close()
                    with closing(open_database(folder)) as checked:
                        checked.check_integrity()
                        share.was_replaced |= checked.was_replaced
                raise
            self.settle(contents)
        with closing(writable(folder)) as database:
            # The files get shorter only at a checkpoint. The first does the work, and holds up no writer.
            database.executescript("PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def holding(self, folder: str, seconds: float = LOCK_SECONDS) -> Iterator[Share]:
        """Keeps the project's lane out. Raises `TimeoutError`."""
        share = self.share_of(folder)
        if not share.lock.acquire(timeout=seconds):
            raise TimeoutError
        try:
            yield share
        finally:
            share.lock.release()

    def _evict_for(self, shortfall: float, database: sqlite3.Connection, contents: Contents, is_urgent: bool) -> bool:
        """Nothing goes unless enough can."""
        share, cap = self.share_of(contents.folder), self.settings.max_bytes
        too_much, until = share.hopeless.get(is_urgent, (math.inf, 0))
        if shortfall >= too_much and time.monotonic() < until:
            return False
        own = (one for one in candidates(contents.folder, database, is_idle=False) if one.id not in contents.pinned)
        ranked = self.candidates(own, except_in=contents.folder)
        allowed = [one for one in ranked if is_urgent or one.rank in (Rank.UNUSED, Rank.IDLE)]
        chosen = choose(allowed, shortfall, cap, spare=cap * SPARE_SHARE)
        if (freed := sum(one.size for one in chosen)) < shortfall:
            share.hopeless[is_urgent] = freed + 1, time.monotonic() + RETRY_SECONDS
            return False
        evict(database, contents, [one.id for one in chosen if one.folder == contents.folder])
        contents.shrink()
        self.evict(one for one in chosen if one.folder != contents.folder)
        return True

    def _evict_from(self, folder: str, ranks: dict[bytes, Rank]) -> None:
        """Spares a copy that has become worth more. Ranking is slow, so it takes the lock only after a race."""

        def still_chosen(database: sqlite3.Connection) -> list[bytes]:
            now = candidates(folder, database, is_idle=self._is_idle(folder))
            return [one.id for one in now if one.rank <= ranks.get(one.id, -1)]

        with self.holding(folder) as share:
            transactions = share.transactions
        with closing(read_only(folder)) as reader:
            ids = still_chosen(reader)
        with self.visit(folder) as (database, contents):
            if evict(database, contents, ids if share.transactions == transactions else still_chosen(database)):
                share.needs_refill = True

    def _disk_shortfall(self, size: float, reserve_share: float = 1) -> float:
        disk = os.statvfs(journals_folder(self._places))
        reserve = min(DISK_RESERVE_BYTES, disk.f_blocks * disk.f_frsize * DISK_RESERVE_SHARE) * reserve_share
        # New rows are written twice: to SQLite's log, and after the commit to the database.
        unwritten = sum(max(0, share.size - share.committed_size) for share in list(self._shares.values()))
        return size + unwritten + reserve - disk.f_bavail * disk.f_frsize

    def _is_idle(self, folder: str) -> bool:
        return time.monotonic() > self.share_of(folder).last_used + IDLE_SECONDS

    def _survey(self) -> None:
        if self._is_surveyed:
            return
        for folder in all_folders(self._places):
            share = self.share_of(folder)
            if not share.size:
                with suppress(sqlite3.Error), closing(read_only(folder)) as database:
                    share.size = share.committed_size = Contents(folder, database).size()
        self._is_surveyed = True
