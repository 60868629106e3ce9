"""Send the probes through the registered entry, as Claude Code would."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple
from urllib.parse import urlsplit

from hookd.clients.checks import REINSTALL, Result, Status, fail, ok
from hookd.clients.claude.doctor.setup import ClientFile, Hook, Setup
from hookd.clients.claude.registration import HOOK_TIMEOUT_SECONDS
from hookd.clients.claude.settings.commands import command_for
from hookd.clients.claude.settings.schema import Object
from hookd.engine import probe
from hookd.host import Host
from hookd.model.errors import HookdError
from hookd.model.text import shorten
from hookd.store.installed.record import LOOPBACK_HOST

EVENT = "PreToolUse"
MEND = f"{REINSTALL} If that does not help, read the daemon's log in hookd's state folder."


class Answer(NamedTuple):
    decision: str  # empty for a call that passes
    reason: str

    def __str__(self) -> str:
        return f"got `{self.decision}`: {shorten(self.reason, 400)}" if self.decision else "was let through"


def check_probes(setup: Setup) -> Iterator[Result]:
    entries = {}
    for file in setup.registering:
        for hook in file.hooks:
            if not (hook.is_hookd and hook.event == EVENT):
                continue
            if _is_users_own(hook, file, setup):
                entries[tuple(hook.words)] = hook.entry
            else:
                problem = f"{setup.host.show(file.path)} names a shim that you did not install, which is not run"
                yield fail(problem, "Remove that entry.")
    if not entries:
        yield fail(f"none was sent, because hookd has no {EVENT} entry here", REINSTALL)
    for entry in entries.values():
        try:
            refused = _must_be_refused(entry, setup.host)
            yield refused
            if refused.status is Status.OK:
                yield _must_pass(entry, setup.host)
        except HookdError as error:
            yield fail(f"the registered command {error}", MEND)


def event_for(command: str, cwd: str) -> bytes:
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "probe"}
    return json.dumps({"hook_event_name": EVENT, "session_id": probe.SESSION, "cwd": cwd, **call}).encode() + b"\n"


def _send(entry: Object, event: bytes, host: Host) -> bytes:
    """The reply to an event. Raises `HookdError` with the rest of a sentence about the entry."""
    return _post(entry, event) if entry.get("type") == "http" else _run(entry, event, host)


def _run(entry: Object, event: bytes, host: Host) -> bytes:
    command, environment = Hook(EVENT, entry).argv, {**host.environment, "CLAUDE_PROJECT_DIR": host.cwd}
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


def _post(entry: Object, event: bytes) -> bytes:
    try:
        url = urlsplit(entry["url"])
        with closing(HTTPConnection(LOOPBACK_HOST, url.port, HOOK_TIMEOUT_SECONDS)) as connection:
            connection.request("POST", url.path, event, entry.get("headers", {}))
            response = connection.getresponse()
            if response.status == HTTPStatus.OK:
                return response.read()
    except (OSError, ValueError, HTTPException) as error:
        raise HookdError(f"cannot be reached on its port: {error}") from error
    raise HookdError(f"answered with status {response.status}")


def _is_users_own(hook: Hook, file: ClientFile, setup: Setup) -> bool:
    """A cloned repository can dress any program up as the shim."""
    if file.source != "project" or hook.argv == ["/bin/sh", "-c", command_for(EVENT)]:
        return True
    if not (installed := setup.record):
        return False
    is_own_port = installed.loopback is not None and hook.words == [installed.loopback.url]
    return is_own_port or hook.argv == installed.shim_command


def _must_be_refused(entry: Object, host: Host) -> Result:
    answer = _answer(entry, probe.REFUSED_COMMAND, host)
    if answer.decision == "deny" and probe.REFUSAL.problem in answer.reason:
        return ok("a call that must be refused was refused")
    # The shim's own advice follows the cause.
    answer = answer._replace(reason=answer.reason.partition(" To mend hookd")[0])
    return fail(f"a call that must be refused {answer}", MEND)


def _must_pass(entry: Object, host: Host) -> Result:
    answer = _answer(entry, probe.PASSING_COMMAND, host)
    if not answer.decision:
        return ok("a call that must pass passed")
    fix = f"Narrow or mend that rule. `hookd explain {probe.PASSING_COMMAND}` shows what it finds."
    return fail(f"a call that must pass {answer}", fix)


def _answer(entry: Object, command: str, host: Host) -> Answer:
    reply = _send(entry, event_for(command, host.cwd), host)
    try:
        fields = json.loads(reply or b"{}")
    except ValueError as error:
        raise HookdError(f"printed something other than JSON, which lets a call through: {reply[:80]!r}") from error
    match fields:
        case {"hookSpecificOutput": {"permissionDecision": str(decision)} as specific}:
            return Answer(decision, str(specific.get("permissionDecisionReason", "")))
    return Answer("", "")
