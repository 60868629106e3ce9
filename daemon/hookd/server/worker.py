"""A process that judges what is too heavy for the daemon's loop. Jobs and answers are pickles with a length."""

import pickle
import signal
import struct
import sys

from msgspec import Struct
from msgspec.structs import replace

from hookd import clients
from hookd.clients.claude.decode import decode
from hookd.config.layers import Layers
from hookd.engine.forecast import Forecast
from hookd.engine.judge import judge
from hookd.engine.verdict import Verdict
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.garbage import collect_sparingly
from hookd.model.events import Event
from hookd.model.launches import Launch, Output
from hookd.model.observed import Observation
from hookd.model.places import Places
from hookd.model.session import Session, Summary
from hookd.server.outline import outline

LENGTH = struct.Struct("!Q")


class Job(Struct, frozen=True):
    event: Event
    session: Session
    environment: dict[str, str]
    places: Places
    observation: Observation
    others: tuple[Summary, ...] = ()
    forecast: Forecast | None = None
    outputs: dict[Launch, Output] = {}
    body: bytes = b""  # the event as it came, when `event` is only its outline

    def host(self, budget: Budget) -> Host:
        return Host(clients.client(), self.places, self.environment, self.event.cwd, budget)

    def run(self, settings: Layers, host: Host) -> Verdict:
        return judge(
            self.event,
            self.session,
            host,
            settings,
            self.observation,
            forecast=self.forecast,
            outputs=self.outputs,
            others=self.others,
        )


def framed(value: object) -> bytes:
    body = pickle.dumps(value)
    return LENGTH.pack(len(body)) + body


def main() -> None:
    # A policy that prints must not corrupt the answers.
    jobs, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    settings: Layers | None = None
    collect_sparingly()
    while header := jobs.read(LENGTH.size):
        job, seconds, body_length = pickle.loads(jobs.read(*LENGTH.unpack(header)))
        body = jobs.read(body_length)
        signal.alarm(int(seconds) + 2)  # ends a runaway job even if the daemon was killed
        answer: Verdict | Event | BaseException
        try:
            if job is None:
                answer = outline(decode(body))
            else:
                settings = settings or Layers(job.places)
                job = replace(job, event=decode(body)) if body else job
                verdict = job.run(settings, job.host(Budget(seconds)))
                answer = replace(verdict, effects=[])  # the daemon has no use for them
        except BaseException as error:
            answer = error
        signal.alarm(0)
        answers.write(framed(answer))
        answers.flush()
