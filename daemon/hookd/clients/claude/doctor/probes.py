"""Send the probes through the registered entry, as Claude Code would."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from hookd.clients.checks import REINSTALL, Result, fail
from hookd.clients.claude.doctor.setup import ClientFile, Hook, Setup
from hookd.clients.claude.folders import PROJECT_VARIABLE
from hookd.clients.claude.settings.commands import command_for
from hookd.clients.claude.settings.schema import Object
from hookd.clients.entries import HOOK_TIMEOUT_SECONDS
from hookd.clients.probes import Answer, run_entry, send_probes
from hookd.host import Host
from hookd.model.errors import HookdError
from hookd.store.installed.record import LOOPBACK_HOST

EVENT = "PreToolUse"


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
        yield from send_probes(partial(_send, entry, setup.host), _answer_in, setup.host)


def _send(entry: Object, host: Host, event: bytes) -> bytes:
    if entry.get("type") == "http":
        return _post(entry, event)
    return run_entry(Hook(EVENT, entry).argv, {**host.environment, PROJECT_VARIABLE: host.cwd}, event)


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


def _answer_in(reply: object) -> Answer:
    match reply:
        case {"hookSpecificOutput": {"permissionDecision": str(decision)} as specific}:
            return Answer(decision, str(specific.get("permissionDecisionReason", "")))
    return Answer()
