"""Send `doctor`'s two calls through a client's entry, as that client would."""

import json
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hookd.clients.checks import REINSTALL, Result, Status, fail, ok
from hookd.clients.entries import HOOK_TIMEOUT_SECONDS
from hookd.engine import probe
from hookd.host import Host
from hookd.model.errors import HookdError
from hookd.model.text import shorten

MEND = f"{REINSTALL} If that does not help, read the daemon's log in hookd's state folder."

Send = Callable[[bytes], bytes]  # from an event to its reply; a `HookdError` holds the rest of a sentence


class Answer(NamedTuple):
    decision: str = ""  # empty for a call that passes
    reason: str = ""

    def __str__(self) -> str:
        return f"got `{self.decision}`: {shorten(self.reason, 400)}" if self.decision else "was let through"


def send_probes(send: Send, answer_in: Callable[[Any], Answer], host: Host) -> Iterator[Result]:
    """`answer_in` reads a reply's JSON."""

    def answer_to(command: str) -> Answer:
        reply = send(host.client.command_payload(command, host.cwd, probe.SESSION) + b"\n")
        try:
            return answer_in(json.loads(reply or b"{}"))
        except ValueError as error:
            problem = f"printed something other than JSON, which lets a call through: {reply[:80]!r}"
            raise HookdError(problem) from error

    try:
        refused = _must_be_refused(answer_to(probe.REFUSED_COMMAND))
        yield refused
        if refused.status is Status.OK:
            yield _must_pass(answer_to(probe.PASSING_COMMAND))
    except HookdError as error:
        yield fail(f"the registered command {error}", MEND)


def run_entry(command: Sequence[str], environment: Mapping[str, str], event: bytes) -> bytes:
    try:
        done = subprocess.run(command, input=event, env=environment, capture_output=True, timeout=HOOK_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise HookdError(f"gave no answer within {HOOK_TIMEOUT_SECONDS} s") from error
    except (OSError, ValueError) as error:
        raise HookdError(f"cannot be run: {error}") from error
    if done.returncode:
        complaint = shorten(done.stderr.decode(errors="replace").strip(), 300)
        raise HookdError(f"exited with status {done.returncode}" + (f": {complaint}" if complaint else ""))
    return done.stdout


def _must_be_refused(answer: Answer) -> Result:
    if answer.decision == "deny" and probe.REFUSAL.problem in answer.reason:
        return ok("a call that must be refused was refused")
    # The shim's own advice follows the cause.
    answer = answer._replace(reason=answer.reason.partition(" To mend hookd")[0])
    return fail(f"a call that must be refused {answer}", MEND)


def _must_pass(answer: Answer) -> Result:
    if not answer.decision:
        return ok("a call that must pass passed")
    fix = f"Narrow or mend that rule. `hookd explain {probe.PASSING_COMMAND}` shows what it finds."
    return fail(f"a call that must pass {answer}", fix)
