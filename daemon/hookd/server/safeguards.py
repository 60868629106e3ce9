"""What the daemon does around a call so that its harm is seen, and can be undone."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from itertools import islice

from hookd.analysis.redaction import label_of
from hookd.engine.verdict import Verdict
from hookd.journal.unused import AwaitedCalls, unchanged
from hookd.journal.watcher import Watcher
from hookd.model.events import Event
from hookd.model.findings import Audience, Finding, notice
from hookd.model.observed import Observation, Suspect, Version, Watch
from hookd.store.copies import Copies, Copy
from hookd.store.ledger import Entry

COPIES_AT_ONCE = 100
TOO_SLOW = "the guarded files could not be scanned in time"


class Safeguards:
    def __init__(
        self, watcher: Watcher, copies: Copies, entry_for: Callable[[Finding, Event], Awaitable[Entry]]
    ) -> None:
        self._watcher = watcher
        self._copies = copies
        self._entry_for = entry_for
        self._preparing: set[asyncio.Task[None]] = set()
        self._awaited = AwaitedCalls()
        self._unwanted: set[str] = set()  # digests of dropped copies, whose content may still be in the store
        self._calls_being_prepared = 0

    def prepare(self, event: Event) -> None:
        """Start the first copies for a new session, which need not wait for them."""
        task = asyncio.create_task(self._prepare(event))
        self._preparing.add(task)
        task.add_done_callback(self._preparing.discard)

    async def observe(self, event: Event) -> tuple[Observation, list[Finding]]:
        """What has changed, and what the user has to hear if that is not known."""
        try:
            return await self._watcher.after(event), []
        except TimeoutError:
            return Observation(), [notice("hookd", f"a call was not checked afterwards: {TOO_SLOW}")]
        finally:
            await self._drop_unused(event)

    async def before(self, event: Event, verdict: Verdict, environment: Mapping[str, str]) -> None:
        """The call may run: keep what it would destroy, and note the guarded files."""
        self._calls_being_prepared += 1
        try:
            await self._before(event, verdict, environment)
        finally:
            self._calls_being_prepared -= 1

    async def _drop_unused(self, event: Event) -> None:
        if kept := self._awaited.never_ran(event):
            unused = await asyncio.to_thread(unchanged, kept)
            self._copies.remove(unused)
            self._unwanted.update(copy.digest for copy in unused if copy.digest)
        # A call that is being prepared may count on content that it has not listed yet.
        if self._unwanted and not self._calls_being_prepared:
            self._watcher.discard(self._copies.unlisted(self._unwanted))
            self._unwanted.clear()

    async def _before(self, event: Event, verdict: Verdict, environment: Mapping[str, str]) -> None:
        if verdict.keeps:
            await self._keep(event, verdict)
        if verdict.watch and not verdict.is_denied:
            try:
                await self._watcher.before(event, verdict.watch, environment, is_asked=verdict.is_asked)
            except TimeoutError:
                verdict.notices.append(notice("hookd", f"this call will not be checked afterwards: {TOO_SLOW}"))

    async def _keep(self, event: Event, verdict: Verdict) -> None:
        versions = {}
        with suppress(TimeoutError):
            versions = await self._watcher.copy([keep.path for keep in verdict.keeps])
        cause = label_of(verdict.watch.suspect) if verdict.watch else event.tool
        copies = await self._list_copies(versions.items(), cause, verdict)
        self._awaited.add(event, [(copy, versions[copy.path]) for copy in copies])
        kept = {copy.path for copy in copies}
        unkept = next((keep.otherwise for keep in verdict.keeps if keep.otherwise and keep.path not in kept), None)
        if unkept and not verdict.is_lifted:
            verdict.findings.append(unkept)
            verdict.entry_of[unkept] = await self._entry_for(unkept, event)

    async def list_changed(self, observation: Observation, verdict: Verdict) -> None:
        cause = " or ".join(map(label_of, observation.suspects[:3]))
        earlier = ((change.path, change.before) for change in observation.changes)
        copies = await self._list_copies(earlier, cause, verdict)
        told = {entry.line.id for finding, entry in verdict.entry_of.items() if finding.audience is not Audience.MODEL}
        for entry in dict.fromkeys(copy.entry for copy in copies if copy.entry in told):
            verdict.notices.append(notice("undo", f"`hookd undo {entry}` puts back what was there"))

    async def _list_copies(
        self, versions: Iterable[tuple[str, Version | None]], cause: str, verdict: Verdict
    ) -> list[Copy]:
        """The versions that `hookd undo` can now put back. Other events go between batches."""
        entries, pending, listed = verdict.entry_ids(), iter(versions), []
        while batch := list(islice(pending, COPIES_AT_ONCE)):
            restorable = (
                (path, version) for path, version in batch if not version or self._watcher.keeper.holds(version)
            )
            copies = [Copy.of(path, version, cause, entries.get(path)) for path, version in restorable]
            if self._copies.add(copies):
                listed += copies
            await asyncio.sleep(0)
        return listed

    async def _prepare(self, event: Event) -> None:
        with suppress(TimeoutError):
            await self._watcher.prepare(event.cwd, Watch(Suspect(""), (event.cwd,), is_exact=False, lingers=False))
