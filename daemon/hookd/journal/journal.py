"""The journal as the pipeline uses it: look at what changed at each event, and note the files before each call."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import partial
from os.path import exists
from typing import TypeVar

import structlog

from hookd.config.layers import Layers
from hookd.engine.verdict import Verdict
from hookd.host import Host
from hookd.journal.activity import Activity
from hookd.journal.authors import StoredAuthors
from hookd.journal.layout import folder_of
from hookd.journal.project import Project
from hookd.journal.recording import Beginning, Begun, Recording
from hookd.journal.roots import root_of
from hookd.journal.space import Space
from hookd.journal.undo.automatic import put_back
from hookd.journal.unheld import objection_to
from hookd.model.caching import BoundedDict
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Decision, Finding, new_id, notice
from hookd.model.launches import Launch
from hookd.model.observed import CallInFlight, EndedCall, Observation
from hookd.model.places import Places

WAIT_SECONDS = 2.8
# A call that only reads waits no longer than this for a busy project. The journal still gets to it, a moment late.
READ_ONLY_WAIT_SECONDS = 0.015
# Most tasks are done by then. They need the interpreter lock, so a loop that went on meanwhile would only slow them.
BLOCKING_SECONDS = 0.002
IDLE_SECONDS = 1800
MAX_PROJECTS = 32
MAX_SESSIONS = 1024

PARTLY_RECORDED = (
    "some calls here are only partly recorded, since the project is large and {}. `hookd doctor` says more"
)
SET_ASIDE = "this project's journal was corrupt and is set aside, so earlier calls can no longer be undone"
NO_ROOM = "the journal or its disk is full, so some files here have no copy. `hookd doctor` says more"

Result = TypeVar("Result")

log = structlog.get_logger()


class JournalFailure(Exception):
    """Its text is for the user."""


class Journal:
    def __init__(self, places: Places, layers: Layers) -> None:
        self.space = Space(places)
        self.projects: dict[str, Project] = {}
        self.activity = Activity(MAX_SESSIONS)
        self._places = places
        self._layers = layers
        self._calls = BoundedDict[tuple[str, str], tuple[Project, bool]](MAX_SESSIONS)  # each with whether it may write
        self._late = BoundedDict[str, list[Future[Observation]]](MAX_SESSIONS)  # by session
        self._told = BoundedDict[tuple[str, str], None](MAX_SESSIONS)

    async def observe(self, event: Event, host: Host, session_project: str) -> tuple[Observation, tuple[Finding, ...]]:
        """What has changed, and what the user has to hear if that is not known."""
        project, may_write = None, True
        if event.moment is Moment.AFTER_CALL and event.is_journaled:
            known = self._calls.pop((event.session, event.call_id), None)
            project, may_write = known or (self._stored_project(host, session_project), True)
        elif event.moment is Moment.SESSION_START:
            project = self.project_for(host, session_project)
        due = {project, *(other for other in self.projects.values() if _is_due(other, event))} - {None}

        observation, notices, ended = Observation(), list[Finding](), time.time()
        for one in filter(None, due):
            is_ending = one is project and event.moment is Moment.AFTER_CALL
            ends_calls = event.ends_turn and not host.client.capabilities.reports_every_end
            must_wait = (is_ending and may_write) or ends_calls or event.session in one.background_sessions
            looking = one.submit(lambda recording, fresh: _observe(recording, event, fresh, ended), host, event.session)
            try:
                observation = observation.joined(await _result(looking, must_wait))
            except TimeoutError:
                self._late[event.session] = [*self._late.get(event.session, ()), looking]
            except JournalFailure as failure:
                notices += self._once(event, f"a call was not checked afterwards: {failure}")
        observation = observation.joined(*self._arrived(event))
        self.activity.observe(event, observation)
        return observation, tuple(notices)

    def revision_of(self, session: str) -> str | None:
        """It stays the same for as long as the session certainly changes nothing. None while that is not known."""
        is_at_work = any(session in project.open_sessions for project in self.projects.values())
        return None if is_at_work else self.activity.revision_of(session)

    def authors(self, host: Host, session_project: str) -> StoredAuthors:
        return StoredAuthors(self.project_for(host, session_project).folder)

    async def snapshot(self, event: Event, verdict: Verdict, observation: Observation, host: Host) -> Verdict:
        """Before a call that may run, note the files as they are, and hold those that it would destroy."""
        if observation.call_ids:
            verdict = self._with_undo_hints(verdict, observation, event, host)
        if event.moment is Moment.AFTER_CALL:  # Another hook may have rewritten it.
            self.activity.note_effects(event, verdict, verdict.project)
        if event.moment is not Moment.BEFORE_CALL or verdict.decision is Decision.DENY or verdict.call is None:
            return verdict
        project, flight = self.project_for(host, verdict.project), verdict.call
        self.activity.begin(event, verdict, project.root)
        must_wait = flight.may_write or project.is_starting
        beginning = Beginning(
            event=event,
            flight=flight,
            keeps=tuple(dict.fromkeys(keep.path for keep in verdict.keeps)),
            findings=verdict.all_findings,
            is_asked=verdict.decision is Decision.ASK,
            patience=time.monotonic() + (WAIT_SECONDS if must_wait else READ_ONLY_WAIT_SECONDS),
        )
        self._calls[event.session, event.call_id] = project, flight.may_write
        beginning_done = project.submit(partial(_begin, beginning), host, event.session)
        if not flight.may_write:
            with suppress(TimeoutError, JournalFailure):
                await _result(beginning_done, must_wait)
            return verdict

        unheld, problem = frozenset(beginning.keeps), None
        try:
            begun, problem = await _result(beginning_done, must_wait=True)
            unheld = begun.unheld
        except TimeoutError:
            problem = PARTLY_RECORDED.format("has changed faster than hookd can follow")
        except JournalFailure as failure:
            problem = f"calls here are not recorded or checked afterwards: {failure}"
        verdict = verdict.with_notices(*self._once(event, problem))
        if (share := self.space.share_of(project.folder)).was_replaced:
            share.was_replaced = False
            verdict = verdict.with_notices(notice("journal", SET_ASIDE))
        objection = await objection_to(verdict, unheld, host)
        if objection is None:
            return verdict
        project.submit(lambda recording, _: recording.mark_asked(beginning.id), host, event.session)
        return verdict.with_finding(objection)

    async def put_back(self, call: EndedCall, paths: Sequence[str], entry: str, host: Host) -> dict[str, str]:
        """The paths that stay as they are, each with the reason. Raises `TimeoutError` while the work goes on."""
        try:
            task = partial(put_back, call.id, paths, entry)
            return await _result(self.project_at(call.root).submit(task, host), must_wait=True)
        except JournalFailure as failure:
            return dict.fromkeys(paths, str(failure))

    @asynccontextmanager
    async def running(self, launches: Sequence[Launch], event: Event, host: Host, project: str) -> AsyncIterator[None]:
        """hookd's own programs are a call too. It has the files that they may fix, so no other call is blamed."""
        files = frozenset(path for launch in launches for path in launch.files)
        programs = ", ".join(dict.fromkeys(launch.arguments[0] for launch in launches))
        flight = CallInFlight(command=programs, started=time.time(), is_exact=True, is_hookds=True, predicted=files)
        own = Event(Moment.BEFORE_CALL, event.name, event.session, event.cwd, tool=programs, call_id=new_id())
        journal = self.project_for(host, project)
        with suppress(TimeoutError, JournalFailure):
            beginning = partial(_begin, Beginning(event=own, flight=flight))
            await _result(journal.submit(beginning, host, event.session), must_wait=True)
        try:
            yield
        finally:
            ending = journal.submit(lambda recording, fresh: recording.end_own(own.call_id, fresh), host, event.session)
            with suppress(TimeoutError, JournalFailure):
                await _result(ending, must_wait=True)

    def project_for(self, host: Host, session_project: str) -> Project:
        """Nearly every call is in the folder where its session began, which is then known to be a root."""
        if session_project in self.projects and host.cwd == session_project != self._places.home:
            return self.projects[session_project]
        return self.project_at(root_of(host, session_project))

    def project_at(self, root: str | None) -> Project:
        """With no root, the one for calls that run in no project."""
        key = root or self._places.home
        if key not in self.projects:
            self.projects[key] = Project(key, key != self._places.home, self._places, self._layers, self.space)
        return self.projects[key]

    async def tidy(self) -> None:
        """Stop watching the projects that nobody works in. What they have recorded stays, open calls too."""
        by_age = sorted(self.projects.values(), key=lambda project: -project.last_used)
        for rank, project in enumerate(by_age):
            is_idle = time.monotonic() > project.last_used + IDLE_SECONDS and not project.open_sessions
            if is_idle or rank >= MAX_PROJECTS:
                await self.close_project(project)

    async def close_project(self, project: Project) -> None:
        if self.projects.pop(project.root, None):
            for key in [key for key, (owner, _) in self._calls.items() if owner is project]:
                del self._calls[key]
            with suppress(TimeoutError, JournalFailure):
                await _result(project.close(), must_wait=True)

    async def close(self) -> None:
        await asyncio.gather(*map(self.close_project, list(self.projects.values())))

    def _stored_project(self, host: Host, session_project: str) -> Project | None:
        """For a call that began before this daemon did."""
        root = root_of(host, session_project)
        return self.project_at(root) if exists(folder_of(root or self._places.home, self._places)) else None

    def _arrived(self, event: Event) -> list[Observation]:
        """What an earlier event of the session could not wait for."""
        late = self._late.pop(event.session, [])
        if pending := [looking for looking in late if not looking.done()]:
            self._late[event.session] = pending
        done = (looking for looking in late if looking not in pending and not looking.exception())
        return [looking.result().as_past() for looking in done]

    def _with_undo_hints(self, verdict: Verdict, observation: Observation, event: Event, host: Host) -> Verdict:
        restorable = {change.path for change in observation.changes if not change.before or change.before.content}
        about_changes = [finding for finding in verdict.all_findings if not restorable.isdisjoint(finding.paths)]
        if about_changes:
            project = self.project_for(host, verdict.project)
            project.submit(
                lambda recording, _: recording.calls.link(about_changes, observation.call_ids), host, event.session
            )
        # The journal's own finding names the call's id.
        others = [finding for finding in about_changes if finding.rule != "journal" and not finding.restores]
        ids = {path: finding for finding in reversed(others) for path in finding.paths}.values()
        told = dict.fromkeys(finding.id for finding in ids if finding.audience is not Audience.MODEL)
        said = {path for finding in verdict.findings if finding.rule == "journal" for path in finding.paths}
        told |= {loss.call_id: None for loss in observation.losses if loss.is_held and loss.path in said}
        return verdict.with_notices(*(notice("undo", f"`hookd undo {id_}` puts back what was there") for id_ in told))

    def _once(self, event: Event, problem: str | None) -> list[Finding]:
        if problem is None or (event.session, problem) in self._told:
            return []
        self._told[event.session, problem] = None
        return [notice("journal", problem)]


def _is_due(project: Project, event: Event) -> bool:
    if event.session in project.background_sessions:
        return True
    is_boundary = event.ends_turn or event.moment in (Moment.SESSION_START, Moment.SESSION_END)
    return (is_boundary or event.opens_prompt) and event.session in project.open_sessions


def _observe(recording: Recording, event: Event, host: Host, ended: float) -> Observation:
    if event.moment is Moment.SESSION_START:
        recording.tracker.prepare(CallInFlight(command=""), host)
    return recording.observe(event, host, ended)


def _begin(beginning: Beginning, recording: Recording, host: Host) -> tuple[Begun, str | None]:
    """With what the user has to hear about the project's coverage."""
    begun = recording.begin(beginning, host)
    if recording.tracker.keeper.ran_out_of_room:
        return begun, NO_ROOM
    if begun.is_partial:
        return begun, PARTLY_RECORDED.format(
            "is still being read" if recording.tracker.is_watched else "has to be scanned around each call"
        )
    return begun, None


async def _result(future: Future[Result], must_wait: bool) -> Result:
    """Raises `TimeoutError` or `JournalFailure`. The task goes on either way."""
    try:
        with suppress(TimeoutError):
            return future.result(BLOCKING_SECONDS)
        async with asyncio.timeout(WAIT_SECONDS if must_wait else READ_ONLY_WAIT_SECONDS):
            return await asyncio.wrap_future(future)
    except TimeoutError:
        raise
    except (sqlite3.Error, OSError) as error:
        log.error("the journal failed", cause=str(error))
        raise JournalFailure(f"the journal cannot be written ({error})") from error
    except Exception as error:
        log.exception("the journal failed")
        raise JournalFailure(f"the journal failed with {type(error).__name__}") from error
