"""A process that judges what is too heavy for the daemon's loop. Jobs and answers are pickles with a length."""

import pickle
import signal
import struct
import sys
from functools import cache

from msgspec.structs import replace

from hookd.config.layers import Layers
from hookd.engine.verdict import Verdict
from hookd.host.budget import Budget
from hookd.host.garbage import collect_sparingly
from hookd.model.effects import FileEffect
from hookd.model.events import Event
from hookd.pipeline.runner import Job
from hookd.server.large_events import summary_of

LENGTH = struct.Struct("!Q")

_settings_for = cache(Layers)


def framed(value: object) -> bytes:
    body = pickle.dumps(value)
    return LENGTH.pack(len(body)) + body


def main() -> None:
    # A policy that prints must not corrupt the answers.
    tasks, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    collect_sparingly()
    while header := tasks.read(LENGTH.size):
        task, seconds, body_length = pickle.loads(tasks.read(*LENGTH.unpack(header)))
        body = tasks.read(body_length)
        signal.alarm(int(seconds) + 2)  # ends a runaway job even if the daemon was killed
        answer: Verdict | Event | BaseException
        try:
            answer = _judge(task, body, seconds) if isinstance(task, Job) else summary_of(task.decode(body))
        except BaseException as error:
            answer = error
        signal.alarm(0)
        answers.write(framed(answer))
        answers.flush()


def _judge(job: Job, body: bytes, seconds: float) -> Verdict:
    if body:
        event = replace(job.client.decode(body), received=job.event.received, is_attended=job.event.is_attended)
        job = replace(job, event=event.seen_from(job.event.cwd))
    verdict = job.run(_settings_for(job.places), job.host(Budget(seconds)))
    # Outcomes are told by the effects on files. Their text can be megabytes, which the daemon has no use for.
    files = (effect for effect in verdict.effects if isinstance(effect, FileEffect))
    return replace(verdict, effects=tuple(effect.without_text() for effect in files))
