"""Send the daemon a control request, such as `allow` or `pause`, which only a person may make."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.server.finding import find_daemon
from hookd.setup.install import calling
from hookd.store.installed import record

Send = Callable[..., Any]  # from a request's name and its fields to the daemon's answer


def send_control_request(name: str, *, needs_install: bool = True, **fields: Any) -> Any:
    with control_requests(needs_install=needs_install) as send:
        return send(name, **fields)


@contextmanager
def control_requests(*, needs_install: bool) -> Iterator[Send]:
    """Where hookd is not installed, a daemon that these start is stopped again."""
    places = Places.from_environment()
    is_wanted = record.load(places) or find_daemon(places).pid() is not None
    if needs_install and not is_wanted:
        raise HookdError("the guard is not installed, so nothing is refused. Run `hookd install`.")
    try:
        yield partial(_post, places)
    finally:
        if not is_wanted:
            from hookd.setup.install import control

            control.stop(places)


def _post(places: Places, name: str, **fields: Any) -> Any:
    body = json.dumps({"cwd": current_folder().encode(errors="replace").decode(), **fields}).encode()
    return json.loads(calling.post(places, f"/person/{name}", body))


def current_folder() -> str:
    """Once the folder is deleted, only the shell knows where it was."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        if not os.path.isabs(folder := os.environ.get("PWD", "")):
            raise HookdError("the current folder has been deleted. Go to another one.") from None
        return os.path.realpath(folder)


def current_project() -> str:
    """The `project` of a request about the current folder."""
    return os.fsencode(current_folder()).hex()
