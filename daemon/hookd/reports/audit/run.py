"""Count many transcripts, in a process for each core when that pays."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing.sharedctypes import Synchronized

from hookd.host.garbage import collect_sparingly
from hookd.model.errors import HookdError
from hookd.reports.audit.replay import Auditor, Request
from hookd.reports.audit.sources import Transcript, calls_among, families, first_call
from hookd.reports.audit.tally import Counts

BYTES_A_PROCESS = 8 << 20
MAX_PROCESSES = 8
PROGRESS_SECONDS = 0.2

_auditor: Auditor  # a worker's own


def processes_for(transcripts: Sequence[Transcript]) -> int:
    worthwhile = sum(transcript.size for transcript in transcripts) // BYTES_A_PROCESS
    return max(min(worthwhile, len(transcripts), os.cpu_count() or 1, MAX_PROCESSES), 1)


def count(
    transcripts: Sequence[Transcript], request: Request, advance: Callable[[int], None], processes: int
) -> Counts:
    """`advance` is told of the bytes that are done."""
    openings = {transcript: first_call(transcript) for transcript in transcripts}
    holdings_of = partial(calls_among, {call_id for call_id, _ in openings.values()})
    counts = Counts()
    if processes == 1:
        auditor = Auditor(request, advance)
        groups = families(openings, map(holdings_of, transcripts)) if len(transcripts) > 1 else [list(transcripts)]
        for family in groups:
            counts.add(auditor.count(family))
        return counts

    done, reported = multiprocessing.Value("q", 0), 0
    pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(request, done))
    try:
        holdings = pool.map(holdings_of, transcripts, chunksize=len(transcripts) // (8 * processes) + 1)
        waiting = sorted(families(openings, holdings), key=lambda family: sum(member.size for member in family))
        running: set[Future[Counts]] = set()
        while waiting or running:
            while waiting and len(running) < 2 * processes:
                running.add(pool.submit(_count_family, waiting.pop()))
            finished, running = wait(running, PROGRESS_SECONDS, FIRST_COMPLETED)
            for future in finished:
                counts.add(future.result())
            total = done.value
            advance(total - reported)
            reported = total
    except BrokenProcessPool:
        raise HookdError("a process that was reading transcripts was killed.") from None
    finally:
        pool.shutdown(cancel_futures=True)
    return counts


def _start_worker(request: Request, done: "Synchronized[int]") -> None:
    def advance(size: int) -> None:
        with done.get_lock():
            done.value += size

    global _auditor
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    collect_sparingly()
    _auditor = Auditor(request, advance)


def _count_family(family: Sequence[Transcript]) -> Counts:
    return _auditor.count(family)
