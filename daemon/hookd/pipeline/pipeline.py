"""The life of one event: decode, observe, judge, apply overrides, restore, snapshot, record, reply.

The daemon and the test kit have every part. `explain`, `test` and `audit` must leave no trace, so they have no journal
and no recorder, and the steps that need those are passed over.
"""

import math
import os
import time
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from hookd.engine.probe import is_probe
from hookd.engine.verdict import Verdict, failure
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.files import Files
from hookd.journal.journal import Journal
from hookd.model.client import BadEvent, Client
from hookd.model.events import Event, Moment
from hookd.model.findings import Finding
from hookd.model.paths import is_within
from hookd.model.places import Places
from hookd.model.session import Summary
from hookd.pipeline.delivery import Postponed, without_questions
from hookd.pipeline.entries import entries_for
from hookd.pipeline.overrides import apply_overrides, pauses_over
from hookd.pipeline.recorder import Recorder
from hookd.pipeline.restoring import restore_files
from hookd.pipeline.runner import Job, Runner
from hookd.pipeline.senders import Echoes, Repeats, Subagents, sender
from hookd.store.fingerprints import fingerprint
from hookd.store.sessions import Sessions


def _no_pulse() -> None:
    pass


class Pipeline:
    def __init__(
        self,
        places: Places,
        runner: Runner,
        sessions: Sessions,
        journal: Journal | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        self._places = places
        self._runner = runner
        self._sessions = sessions
        self._journal = journal
        self._recorder = recorder
        self._echoes = Echoes()
        self._repeats = Repeats()
        self._subagents = Subagents()
        self._postponed = Postponed()

    async def answer(
        self, entries: Client, body: bytes, environment: dict[str, str] | None, pulse: Callable[[], None] = _no_pulse
    ) -> bytes:
        """From a hook's input to its output. Raises `BadEvent` when not even the event's name can be read.

        The event came through the entries of the client `entries`. `environment` is None where the transport carries
        none. `pulse` asks the caller to keep waiting.
        """
        client = sender(entries, body)
        try:
            event, large_body = await self._runner.decode(client, body)
        except BadEvent as error:
            if error.event is None:
                raise
            job = self._job(client, error.event, environment)
            unread = Verdict.of(failure(job.event, "hookd", str(error)))
            verdict = await self._record(job, without_questions(unread, client, job.event))
        else:
            if self._echoes.is_echo(body, client, entries) or self._repeats.is_repeat(event):
                return b""
            job = self._job(client, self._subagents.in_own_session(event), environment, large_body)
            verdict = await self._handle(job, pulse)
        return client.encode(job.event, self._postponed.reply_for(client, job.event, replace(verdict.reply, body=body)))

    async def handle(self, client: Client, event: Event, environment: dict[str, str] | None) -> Verdict:
        return await self._handle(self._job(client, event, environment), _no_pulse)

    async def _handle(self, job: Job, pulse: Callable[[], None]) -> Verdict:
        if is_probe(job.event):  # It never runs, so there is nothing to keep, override or record.
            return await self._runner.judge(job)

        host = job.host(Budget(math.inf))
        notices: tuple[Finding, ...] = ()
        if self._journal:
            observation, notices = await self._journal.observe(job.event, host, job.session.summary.project)
            job = _with_history(replace(job, observation=observation), self._journal, host)

        verdict = (await self._judge(job, host, pulse)).with_notices(*notices)

        if self._recorder:
            verdict = apply_overrides(verdict, self._recorder.store.overrides, job.event, job.session, host)
        verdict = without_questions(verdict, job.client, job.event)

        if self._journal:
            verdict = await restore_files(verdict, job.observation.ended, self._journal, host)
            verdict = await self._journal.snapshot(job.event, verdict, job.observation, host)
            verdict = without_questions(verdict, job.client, job.event)  # It asks where it could keep no copy.

        return await self._record(job, verdict)

    def _job(self, client: Client, event: Event, environment: dict[str, str] | None, large_body: bytes = b"") -> Job:
        """An event that comes with no `environment` gets the one that its session last sent."""
        call_id = event.call_id if client.capabilities.has_call_ids or not event.request else fingerprint(event)
        is_anonymous = is_probe(event) or not event.session
        session = self._sessions.look_up(event.session) if is_anonymous else self._sessions.get(event.session)
        session.summary.client = client.name
        if environment is not None:
            session.summary.environment = environment
        event = _in_own_project(event, session.summary)
        is_attended = client.is_attended(session.summary.environment or {})
        return Job(
            client=client,
            event=replace(event, call_id=call_id, received=time.monotonic(), is_attended=is_attended),
            session=session,
            environment=session.summary.environment or {"PATH": os.environ.get("PATH", "")},
            places=self._places,
            others=self._other_sessions(event),
            body=large_body,
        )

    def _other_sessions(self, event: Event) -> tuple[Summary, ...]:
        if event.moment not in (Moment.SESSION_START, Moment.BEFORE_CALL, Moment.FINISH):
            return ()
        return tuple(replace(other) for other in self._sessions.live() if other.id != event.session)

    async def _judge(self, job: Job, host: Host, pulse: Callable[[], None]) -> Verdict:
        """A policy that needs a program's output asks for it, and the event is then judged again."""
        verdict = await self._runner.judge(job)
        is_paused = self._recorder and pauses_over(job.event, self._recorder.store.overrides, host)
        if not verdict.launches or is_paused or not self._journal:
            return verdict
        async with self._journal.running(verdict.launches, job.event, host, verdict.project):
            outputs = await self._runner.run_programs(job, verdict, pulse)
        return verdict if outputs is None else await self._runner.judge(replace(job, outputs=outputs))

    async def _record(self, job: Job, verdict: Verdict) -> Verdict:
        """Everything is on disk before the reply goes out."""
        event = job.event
        if event.session:
            self._sessions.record(event, verdict.project, verdict.facts, verdict.findings)
        if not self._recorder:
            return verdict
        entries = (
            await self._runner.with_host(job, partial(entries_for, verdict, event)) if verdict.all_findings else {}
        )
        return verdict.with_notices(*self._recorder.record(job.client, event, verdict, entries))


def _in_own_project(event: Event, summary: Summary) -> Event:
    """Running a call elsewhere does not make that place the session's project. It is like a `cd` in the command."""
    if not event.has_own_folder or summary.folder in ("", event.cwd):
        return event
    is_inside = is_within(Files(Budget(math.inf)).resolve(event.cwd), summary.project)
    return event if is_inside else event.seen_from(summary.folder)


def _with_history(job: Job, journal: Journal, host: Host) -> Job:
    """Add what the journal knows of earlier calls."""
    event, summary = job.event, job.session.summary
    if event.moment is Moment.SESSION_START and event.is_new_session and not summary.last_event:
        journal.activity.start(event.session)
    if event.moment is Moment.FINISH:
        return replace(job, revision=journal.revision_of(event.session))
    if job.others and event.is_journaled:
        return replace(job, authors=journal.authors(host, summary.project or host.project_of(host.cwd)))
    return job
