"""Keeps all journals within their age and their caps. It runs on a thread, and holds each project only briefly."""

import math
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import structlog

from hookd.config.journal import MEGABYTE, journal_settings
from hookd.config.layers import Layers
from hookd.host import Host
from hookd.journal import ageing
from hookd.journal.contents import Contents
from hookd.journal.eviction import Rank, choose, reconcile
from hookd.journal.layout import all_folders, database_path, journals_folder
from hookd.journal.mirrors import Mirrors
from hookd.journal.space import FIRST_COPIES_SHARE, Space
from hookd.journal.states import REPOSITORY
from hookd.model.errors import HookdError

MAX_INTERVAL_SECONDS = 300
SWEEPS_IN_A_LIFETIME = 10
# Once a new project would get no copies, the middle versions of busy files are cut back to this share of the cap.
MIDDLE_SHARE = 0.4
PAUSE_SECONDS = 0.005  # between batches, so that a call that waits gets its turn

log = structlog.get_logger()


class Sweep:
    def __init__(self, space: Space, layers: Layers) -> None:
        self._space = space
        self._layers = layers
        self._last_run = -math.inf
        self._settings = space.settings
        self._expiry_times: dict[str, float] = {}  # by folder

    @property
    def is_due(self) -> bool:
        interval = min(MAX_INTERVAL_SECONDS, self._settings.max_seconds / SWEEPS_IN_A_LIFETIME)
        return time.monotonic() > self._last_run + interval or self._space.settings != self._settings

    def run(self, host: Host) -> None:
        with self._space.upkeep:
            self._run(host)

    def _run(self, host: Host) -> None:
        layers = self._layers.above([host.cwd], host)
        self._last_run = time.monotonic()
        self._settings = self._space.settings = journal_settings(layers)
        if any(layer.faults for layer in layers if layer.root is None):
            return  # The caps that the user meant may be larger.
        for folder in map(str, Path(journals_folder(host.places)).glob("*/")):
            with _skipping(folder):
                self._age(folder)
        if folders := all_folders(host.places):
            self._trim()
            self._prune_links(folders)
            self._offer_room(folders)

    def _age(self, folder: str) -> None:
        space, max_seconds = self._space, self._settings.max_seconds
        idle_seconds, started = math.inf, time.monotonic()
        if os.path.exists(database_path(folder)):
            with space.visit(folder) as (database, contents):
                idle_seconds = ageing.advance(database)
                self._expiry_times[folder] = ageing.expiry_time(database, max_seconds)
                reconcile(database, contents)
        with space.holding(folder) as share:
            if idle_seconds > max_seconds and not share.is_open and share.last_used < started - max_seconds:
                shutil.rmtree(folder)
                share.size = share.committed_size = 0
                return
        while space.may_open.is_set():  # `forget` waits for the sweep to end.
            with space.visit(folder) as (database, contents):
                if not ageing.expire_some(database, contents, max_seconds):
                    return
            time.sleep(PAUSE_SECONDS)

    def _trim(self) -> None:
        """The cap may have been lowered, or a reflink's file may have changed."""
        space, cap = self._space, self._settings.max_bytes
        if space.size > cap * FIRST_COPIES_SHARE:
            cheap = [one for one in space.candidates() if one.rank <= Rank.MIDDLE]
            middle_bytes = sum(one.size for one in cheap if one.rank is Rank.MIDDLE)
            unused_bytes = sum(one.size for one in cheap) - middle_bytes
            space.evict(choose(cheap, unused_bytes + max(0, middle_bytes - cap * MIDDLE_SHARE), cap))
        if space.size > cap:
            space.evict(choose(space.candidates(), space.size - cap, cap))

    def _prune_links(self, folders: list[str]) -> None:
        """They have one budget for all projects. Those that take least keep theirs whole."""
        sizes = sorted((Mirrors(folder).usage().bytes, folder) for folder in folders)
        budget = self._settings.max_links_mb * MEGABYTE
        for done, (size, folder) in enumerate(sizes):
            allowed = budget / (len(sizes) - done)
            budget -= min(size, allowed)
            if not size:
                continue
            share = self._space.share_of(folder)
            share.chore = partial(_prune, allowed, self._expiry_times.get(folder, -math.inf))
            if not share.is_open:
                with _skipping(folder), self._space.visit(folder) as (database, contents):
                    if not share.is_open:
                        share.do_chore(database, contents)

    def _offer_room(self, folders: list[str]) -> None:
        for share in map(self._space.share_of, folders):
            if self._space.shortfall(share.smallest_refused, is_urgent=False) <= 0:
                share.smallest_refused, share.needs_refill = math.inf, True


def _prune(max_bytes: float, dropped_before: float, database: sqlite3.Connection, contents: Contents) -> None:
    query = """
        SELECT before_content FROM changes WHERE before_mode = ?1
        UNION SELECT before_content FROM transitions WHERE before_mode = ?1
        UNION SELECT content FROM files WHERE mode = ?1
    """
    referenced = {name.decode() for (name,) in database.execute(query, (REPOSITORY,))}
    contents.mirrors.prune(max_bytes, dropped_before, referenced)


@contextmanager
def _skipping(folder: str) -> Iterator[None]:
    """One journal that is busy or broken waits for the next sweep."""
    try:
        yield
    except TimeoutError:
        pass
    except (sqlite3.Error, OSError, HookdError) as error:
        log.error("a journal could not be swept", folder=folder, cause=str(error))
