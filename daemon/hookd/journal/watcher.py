"""Run the scans around calls: on the loop while that is quick, and otherwise in a thread."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TypeVar

from hookd.config.layers import Layers
from hookd.host import Host
from hookd.host.budget import Budget, RanLong, WouldWait
from hookd.journal.calls import OpenCall, OpenCalls
from hookd.journal.guarded import GuardedFiles
from hookd.journal.inner_profiles import InnerProfiles
from hookd.journal.keeper import Keeper
from hookd.journal.scanner import Guarded, Scanner, Snapshot
from hookd.model.client import Client
from hookd.model.events import Event
from hookd.model.launches import Launch
from hookd.model.observed import CallInFlight, Observation
from hookd.model.places import Places

SCAN_SECONDS = 2.5
NOTHING_SEEN = Observation()

Result = TypeVar("Result")
Scan = Callable[[Host], Result]


class Watcher:
    def __init__(self, client: Client, places: Places, settings: Layers, threads: Executor) -> None:
        self.keeper = Keeper(places)
        self.calls = OpenCalls()
        self._client = client
        self._places = places
        self._threads = threads
        self._scanner = Scanner(self.keeper)
        self._inner_profiles = InnerProfiles(self._scanner)
        self._guarded = GuardedFiles(settings, self._scanner, self._inner_profiles)

    async def before(
        self, event: Event, in_flight: CallInFlight, environment: Mapping[str, str], *, is_asked: bool
    ) -> None:
        """Raises `TimeoutError`, as the other scans do. A call that `is_asked` runs only if a person says so."""
        scan = partial(self._scan_around, in_flight)
        project, guarded, snapshot = await self._run(scan, event.cwd, environment)
        self.calls.open(event, project, in_flight, guarded, snapshot, is_asked=is_asked)

    async def prepare(self, cwd: str, in_flight: CallInFlight) -> None:
        """Make the first copies before any call has to wait for them."""
        await self._in_thread(partial(self._scan_around, in_flight), cwd)

    async def after(self, event: Event) -> Observation:
        observation = NOTHING_SEEN
        if due := self.calls.due(event):
            scans = await self._run(partial(self._scan_again, due), event.cwd)
            snapshots = [(call, snapshot) for call, (snapshot, _) in zip(due, scans, strict=True)]
            observation = self.calls.compare(event, snapshots, any(is_truncated for _, is_truncated in scans))
        self.calls.close_finished(event)
        return observation

    @asynccontextmanager
    async def aware_of(self, launches: Sequence[Launch], project: str) -> AsyncIterator[None]:
        """No call is blamed for what hookd's own programs do to their files. For other changes they are candidates."""
        files = frozenset(path for launch in launches for path in launch.files)
        programs = ", ".join(dict.fromkeys(launch.arguments[0] for launch in launches))
        with self.calls.overlapped_by(project, CallInFlight(command=programs, predicted=files)):
            yield
            if watched := [path for path in files if any(path in call.before for call in self.calls)]:
                with suppress(TimeoutError):
                    versions = await self.copy(watched)
                    self.calls.accept({path: versions.get(path) for path in watched})

    async def copy(self, paths: list[str]) -> Snapshot:
        return await self._run(partial(self._scanner.versions, paths))

    def discard(self, digests: set[str]) -> None:
        """Take content out of the store, unless a running call has it as a guarded file's earlier version."""
        unused = digests - {version.digest for call in self.calls for version in call.before.values()}
        for digest in unused:
            self.keeper.delete(digest)
        self._scanner.forget(unused)

    async def tidy(self) -> None:
        self.calls.expire()
        with suppress(TimeoutError):
            await self._in_thread(self._inner_profiles.refresh)

    async def sweep(self) -> set[str]:
        """Hold the store to its caps, and return the digests that left it."""
        snapshots = [list(call.before.values()) for call in self.calls]

        def sweep() -> set[str]:
            in_use = {version.digest for versions in snapshots for version in versions if version.digest}
            removed = self.keeper.sweep(in_use)
            self._scanner.forget(removed)
            return removed

        return await asyncio.get_running_loop().run_in_executor(self._threads, sweep)

    def _scan_around(self, in_flight: CallInFlight, host: Host) -> tuple[str, Guarded, Snapshot]:
        guarded = self._guarded.around(in_flight, host)
        return host.project_of(host.cwd), guarded, self._scanner.scan(guarded, host)[0]

    def _scan_again(self, calls: list[OpenCall], host: Host) -> list[tuple[Snapshot, bool]]:
        return [self._scanner.scan(call.guarded, host) for call in calls]

    async def _run(self, scan: Scan[Result], cwd: str = "/", environment: Mapping[str, str] = {}) -> Result:
        try:
            return scan(Host(self._client, self._places, environment, cwd, Budget.on_loop()))
        except (WouldWait, RanLong):
            return await self._in_thread(scan, cwd, environment)

    async def _in_thread(self, scan: Scan[Result], cwd: str = "/", environment: Mapping[str, str] = {}) -> Result:
        """A scan is mostly system calls, during which the loop runs. One that is given up on still fills the caches."""
        loop = asyncio.get_running_loop()
        async with asyncio.timeout(SCAN_SECONDS):
            return await loop.run_in_executor(
                self._threads, lambda: scan(Host(self._client, self._places, environment, cwd, Budget(math.inf)))
            )
