"""Transcripts, replayed step by step with each agent's context kept in memory."""

import asyncio
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from hookd import clients
from hookd.analysis.touches import files_touched
from hookd.clients.histories import Attached, Called, Compacted, RuleLoaded, Step
from hookd.engine.prediction import Prediction
from hookd.host.budget import OutOfTime
from hookd.host.repository import BRANCHES
from hookd.model.events import Converse
from hookd.model.places import Places
from hookd.model.session import LOST_IN_COMPACTION, Fact, Forget, Remember, Session, Summary
from hookd.reports.audit.judging import Judged, judge_call
from hookd.reports.audit.machine import Machine, PastHost
from hookd.reports.audit.memo import Memo
from hookd.reports.audit.operations import operations_of
from hookd.reports.audit.settings import PastSettings, in_main_checkout
from hookd.reports.audit.sources import Transcript, belongs_to
from hookd.reports.audit.tally import Counts, Example, Tally

MAX_PATHS_REMEMBERED = 20_000
MAX_PROJECTS_REMEMBERED = 16
STEPS_BETWEEN_REPORTS = 50


class Request(Struct, frozen=True):
    places: Places
    project: str  # the main checkout of the current folder
    proposal: bytes | None = None
    since: float = -math.inf
    split: float = math.inf


@dataclass
class Context:
    """One agent's, from its start or a compaction to the next."""

    touched: dict[str, Tally] = field(default_factory=dict)  # rule files, each with where its first touch counts
    loaded: dict[str, int] = field(default_factory=dict)  # rule files, each with its line


class Auditor:
    """What lasts from one transcript to the next."""

    def __init__(self, request: Request, advance: Callable[[int], None]) -> None:
        self.request = request
        self.advance = advance  # is told of the bytes that are done
        self.machine = Machine(request.places)
        self._settings = Memo[PastSettings](MAX_PROJECTS_REMEMBERED)
        self._covering = Memo[list[str]](MAX_PATHS_REMEMBERED)

    def count(self, family: Sequence[Transcript]) -> Counts:
        counts, seen = Counts(), set[int]()
        for transcript in family:
            try:
                asyncio.run(Replay(self, transcript, counts, seen).run())
            except OSError:
                counts.skipped["unreadable"] += 1
        return counts

    def settings_for(self, host: PastHost) -> PastSettings:
        """A proposal stands at the root of each session's own project."""
        request = self.request
        own = in_main_checkout(host.project_of(host.cwd), host)
        project = request.project if not host.checkout_of(own) and belongs_to(request.project, own, host) else own
        return self._settings.get(project, lambda: PastSettings(request.places, request.proposal, project))

    def rules_for(self, path: str, start: str, host: PastHost) -> list[str]:
        def covering() -> list[str]:
            histories = clients.past_sessions()
            return histories.rules_covering(in_main_checkout(path, host), in_main_checkout(start, host), host)

        return self._covering.get((path, start), covering)


class Replay:
    """One transcript. A step that is too old, or a copy, shapes the context and is not counted."""

    def __init__(self, auditor: Auditor, transcript: Transcript, counts: Counts, seen: set[int]) -> None:
        self._auditor = auditor
        self._path = transcript.path
        self._counts = counts
        self._seen = seen
        host = auditor.machine.host(transcript.start, transcript.start)
        self._start = host.cwd
        self._settings = auditor.settings_for(host)
        self._session = Session(Summary(transcript.path, project=host.project_of(host.cwd)))
        self._learnt_at: dict[Remember, int] = {}
        self._contexts: dict[str, Context] = {}

    async def run(self) -> None:
        with open(self._path, "rb", buffering=1 << 18) as file:
            history, done = clients.past_sessions().read(file), 0
            for number, step in enumerate(history.steps(), 1):
                await self._take(step)
                if number % STEPS_BETWEEN_REPORTS == 0:
                    self._auditor.advance(file.tell() - done)
                    done = file.tell()
            self._auditor.advance(file.tell() - done)
        for context in self._contexts.values():
            _close(context)
        self._counts.skipped.update(history.skipped)

    async def _take(self, step: Step) -> None:
        context = self._contexts.get(step.agent) or self._contexts.setdefault(step.agent, Context())
        match step:
            case Called():
                await self._call(step, context)
            case Attached():
                self._learn([Remember(Fact.READ, self._host().resolve(step.path, self._start), step.agent)], step.line)
            case RuleLoaded():
                host = self._host()
                path = in_main_checkout(host.resolve(step.path, self._start), host)
                context.loaded[path] = step.line
                if self._is_new(step.id) and (tally := self._tally_at(step.time)):
                    tally.rule_files[path, "loads"] += 1
            case Compacted():
                _close(context)
                kept = {path: line for path, line in context.loaded.items() if line >= step.line}
                self._contexts[step.agent] = Context(loaded=kept)
                old = (fact for fact, line in self._learnt_at.items() if line < step.line and fact.agent == step.agent)
                self._learn([Forget(fact) for fact in old], step.line)

    async def _call(self, step: Called, context: Context) -> None:
        event, is_new = step.event, self._is_new(step.event.call_id)
        tally = self._tally_at(step.time) if is_new else None
        self._counts.skipped["copied"] += not is_new
        counted = tally or Tally()  # a spare one takes what is not counted
        counted.totals["calls"] += 1
        try:
            host = self._host(event.cwd)
            with host.files.pinned(_head_at(step, host)):
                judged = await judge_call(event, step.outcome, self._session, host, self._settings)
            self._note_lines(judged.facts, step.line)
            if judged.finished and not isinstance(event.request, Converse):
                self._count_work(judged.finished, host, context, counted)
        except (OutOfTime, Exception):  # one call that the engine cannot take must not cost the whole report
            counted.totals["unjudged"] += 1
        else:
            _count_findings(judged, step, counted)

    def _count_work(self, call: Prediction, host: PastHost, context: Context, tally: Tally) -> None:
        route = "shell" if call.is_shell else "tool"
        for kind, program in operations_of(call):
            tally.operations[route, kind, program] += 1
        # Redoing each `find | xargs` would cost more than all else.
        touched = files_touched(call.event, call.effects, call.host, with_lists=False)
        for rule in {rule for path in touched for rule in self._auditor.rules_for(path, self._start, host)}:
            tally.rule_files[rule, f"{route}_touches"] += 1
            context.touched.setdefault(rule, tally)

    def _learn(self, facts: Sequence[Remember | Forget], line: int) -> None:
        self._session.learn(facts)
        self._note_lines(facts, line)

    def _note_lines(self, facts: Iterable[Remember | Forget], line: int) -> None:
        """A compaction keeps the transcript's last lines, and with them what the agent learnt there."""
        for fact in facts:
            if isinstance(fact, Forget):
                self._learnt_at.pop(fact.note, None)
            elif fact.fact in LOST_IN_COMPACTION:
                self._learnt_at[fact] = line

    def _host(self, cwd: str = "") -> PastHost:
        return self._auditor.machine.host(cwd or self._start, self._start)

    def _is_new(self, step_id: str) -> bool:
        is_new = hash(step_id) not in self._seen
        self._seen.add(hash(step_id))  # a third of the id's own size
        return is_new

    def _tally_at(self, time: float) -> Tally | None:
        request = self._auditor.request
        if time < request.since:
            return None
        return self._counts.before if time < request.split else self._counts.after


def _head_at(step: Called, host: PastHost) -> dict[str, str | None]:
    """Otherwise every past commit would count as one on today's branch."""
    checkout = host.checkout_of(host.cwd) if step.branch else None
    return {f"{host.git_folder(checkout)}/HEAD": f"ref: {BRANCHES}{step.branch}\n"} if checkout else {}


def _close(context: Context) -> None:
    for rule, tally in context.touched.items():
        tally.rule_files[rule, "needed"] += 1
        tally.rule_files[rule, "loaded"] += rule in context.loaded


def _count_findings(judged: Judged, step: Called, tally: Tally) -> None:
    tally.totals["unjudged"] += not judged.is_complete
    tally.totals["stopped"] += judged.is_stopped
    tally.totals["blocked_afterwards"] += judged.is_blocked_afterwards
    for rule, (decision, line) in judged.findings.items():
        tally.findings[rule, decision] += 1
        call = line.command or f"{line.tool} {line.path or ''}".strip()
        example = Example(step.time, line.session, call, line.message, decision, step.agent)
        tally.examples.setdefault(rule, []).append(example)
