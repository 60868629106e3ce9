"""What happens around a call so that its harm is seen, and can be undone."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from itertools import islice

from hookd.analysis.redaction import label_of
from hookd.engine.verdict import Verdict
from hookd.journal.unused import AwaitedCalls, unchanged
from hookd.journal.watcher import Watcher
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Decision, Finding, notice
from hookd.model.launches import Launch
from hookd.model.observed import CallInFlight, Observation, Version
from hookd.store.copies import Copies, Copy

COPIES_AT_ONCE = 100
TOO_SLOW = "the guarded files could not be scanned in time"


class Journal:
    def __init__(self, watcher: Watcher, copies: Copies) -> None:
        self.watcher = watcher
        self._copies = copies
        self._preparing: set[asyncio.Task[None]] = set()
        self._awaited = AwaitedCalls()
        self._unwanted: set[str] = set()  # digests of dropped copies, whose content may still be in the store
        self._calls_being_prepared = 0

    async def observe(self, event: Event) -> tuple[Observation, tuple[Finding, ...]]:
        """What has changed, and what the user has to hear if that is not known."""
        try:
            return await self.watcher.after(event), ()
        except TimeoutError:
            return Observation(), (notice("hookd", f"a call was not checked afterwards: {TOO_SLOW}"),)
        finally:
            await self._drop_unused(event)

    async def snapshot(
        self, event: Event, verdict: Verdict, observation: Observation, environment: Mapping[str, str]
    ) -> Verdict:
        """List what was observed for `hookd undo`. Before a call that may run, keep what it would destroy."""
        if observation.changes:
            verdict = await self._list_changed(observation, verdict)
        if event.moment is Moment.SESSION_START:
            task = asyncio.create_task(self._prepare(event))
            self._preparing.add(task)
            task.add_done_callback(self._preparing.discard)
        if event.moment is not Moment.BEFORE_CALL or verdict.decision is Decision.DENY:
            return verdict
        self._calls_being_prepared += 1
        try:
            return await self._watch(event, await self._keep(event, verdict), environment)
        finally:
            self._calls_being_prepared -= 1

    def aware_of(self, launches: Sequence[Launch], project: str) -> AbstractAsyncContextManager[None]:
        return self.watcher.aware_of(launches, project)

    async def _keep(self, event: Event, verdict: Verdict) -> Verdict:
        if not verdict.keeps:
            return verdict
        versions = {}
        with suppress(TimeoutError):
            versions = await self.watcher.copy([keep.path for keep in verdict.keeps])
        cause = label_of(verdict.call) if verdict.call else event.tool
        copies = await self._list_copies(versions.items(), cause, verdict)
        self._awaited.add(event, [(copy, versions[copy.path]) for copy in copies])
        kept = {copy.path for copy in copies}
        unkept = next((keep.otherwise for keep in verdict.keeps if keep.otherwise and keep.path not in kept), None)
        return verdict.with_finding(unkept) if unkept and not verdict.is_overridden else verdict

    async def _watch(self, event: Event, verdict: Verdict, environment: Mapping[str, str]) -> Verdict:
        if verdict.call and verdict.decision is not Decision.DENY:
            try:
                await self.watcher.before(event, verdict.call, environment, is_asked=verdict.decision is Decision.ASK)
            except TimeoutError:
                return verdict.with_notices(notice("hookd", f"this call will not be checked afterwards: {TOO_SLOW}"))
        return verdict

    async def _drop_unused(self, event: Event) -> None:
        if kept := self._awaited.never_ran(event):
            unused = await asyncio.to_thread(unchanged, kept)
            self._copies.remove(unused)
            self._unwanted.update(copy.digest for copy in unused if copy.digest)
        # A call that is being prepared may count on content that it has not listed yet.
        if self._unwanted and not self._calls_being_prepared:
            self.watcher.discard(self._copies.unlisted(self._unwanted))
            self._unwanted.clear()

    async def _list_changed(self, observation: Observation, verdict: Verdict) -> Verdict:
        cause = " or ".join(map(label_of, observation.calls[:3]))
        earlier = ((change.path, change.before) for change in observation.changes)
        copies = await self._list_copies(earlier, cause, verdict)
        told = {finding.id for finding in verdict.all_findings if finding.audience is not Audience.MODEL}
        entries = dict.fromkeys(copy.entry for copy in copies if copy.entry in told)
        return verdict.with_notices(
            *(notice("undo", f"`hookd undo {id_}` puts back what was there") for id_ in entries)
        )

    async def _list_copies(
        self, versions: Iterable[tuple[str, Version | None]], cause: str, verdict: Verdict
    ) -> list[Copy]:
        """The versions that `hookd undo` can now put back. Other events go between batches."""
        entries = {path: finding.id for finding in reversed(verdict.all_findings) for path in finding.paths}
        pending, listed = iter(versions), []
        while batch := list(islice(pending, COPIES_AT_ONCE)):
            restorable = (
                (path, version) for path, version in batch if not version or self.watcher.keeper.holds(version)
            )
            copies = [Copy.of(path, version, cause, entries.get(path)) for path, version in restorable]
            if self._copies.add(copies):
                listed += copies
            await asyncio.sleep(0)
        return listed

    async def _prepare(self, event: Event) -> None:
        """Make a new session's first copies, which it need not wait for."""
        with suppress(TimeoutError):
            await self.watcher.prepare(event.cwd, CallInFlight(command="", folders=(event.cwd,)))
