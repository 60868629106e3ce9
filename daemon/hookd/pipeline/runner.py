"""Where the pipeline's work runs. The daemon's runner is `server.scheduler`, and everyone else's is the one here."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from msgspec import Struct

from hookd.config.layers import Layers
from hookd.engine.judge import judge
from hookd.engine.verdict import DEADLINE_SECONDS, Verdict, overran
from hookd.host import Host
from hookd.host.budget import Budget, OutOfTime
from hookd.model.client import Client
from hookd.model.events import Event
from hookd.model.launches import Launch, Output
from hookd.model.observed import Authors, Observation
from hookd.model.places import Places
from hookd.model.session import Session, Summary

Result = TypeVar("Result")


class Job(Struct, frozen=True, kw_only=True):
    """All that judging one event takes. It can be sent to another process."""

    client: Client
    event: Event
    session: Session
    environment: dict[str, str]
    places: Places
    observation: Observation = Observation()
    others: tuple[Summary, ...] = ()
    authors: Authors | None = None
    revision: str | None = None
    outputs: dict[Launch, Output] = {}
    body: bytes = b""  # the event as it came, when it is so large that `event` holds only a summary

    def host(self, budget: Budget) -> Host:
        return Host(self.client, self.places, self.environment, self.event.cwd, budget)

    def run(self, settings: Layers, host: Host) -> Verdict:
        return judge(
            self.event,
            self.session,
            host,
            settings,
            self.observation,
            outputs=self.outputs,
            others=self.others,
            authors=self.authors,
            revision=self.revision,
        )


class Runner(Protocol):
    async def decode(self, client: Client, body: bytes) -> tuple[Event, bytes]:
        """The event, and the value for `Job.body`. Raises `BadEvent`."""

    async def judge(self, job: Job) -> Verdict:
        """A judgement that overruns gives a finding."""

    async def run_programs(self, job: Job, verdict: Verdict, pulse: Callable[[], None]) -> dict[Launch, Output] | None:
        """The outputs of the verdict's launches, or None where no program is run."""

    async def with_host(self, job: Job, work: Callable[[Host], Result]) -> Result:
        """Run a little work that looks at the machine, and may be abandoned and run again."""


class InlineRunner:
    """It does everything in the caller's thread, and runs no program."""

    def __init__(self, settings: Layers, host_for: Callable[[Job], Host] | None = None) -> None:
        self._settings = settings
        self._host_for = host_for or (lambda job: job.host(Budget(DEADLINE_SECONDS)))

    async def decode(self, client: Client, body: bytes) -> tuple[Event, bytes]:
        return client.decode(body), b""

    async def judge(self, job: Job) -> Verdict:
        try:
            return job.run(self._settings, self._host_for(job))
        except OutOfTime:
            return Verdict.of(overran(job.event))

    async def run_programs(self, job: Job, verdict: Verdict, pulse: Callable[[], None]) -> None:
        return None

    async def with_host(self, job: Job, work: Callable[[Host], Result]) -> Result:
        return work(self._host_for(job))
