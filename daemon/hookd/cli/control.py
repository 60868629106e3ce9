"""Send the daemon a control request, such as `allow` or `pause`, which only a person may make."""

import json
import os
from typing import Any

from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.server.finding import find_daemon
from hookd.setup.install import calling
from hookd.store.installed import record


def send_control_request(name: str, *, needs_install: bool = True, **fields: Any) -> Any:
    """Return the daemon's answer. Where hookd is not installed, a daemon that this starts is stopped again."""
    places = Places.from_environment()
    if record.load(places) or find_daemon(places).pid() is not None:
        return _post(places, name, fields)
    if needs_install:
        raise HookdError("the guard is not installed, so nothing is refused. Run `hookd install`.")
    from hookd.setup.install import control

    try:
        return _post(places, name, fields)
    finally:
        control.stop(places)


def _post(places: Places, name: str, fields: dict[str, Any]) -> Any:
    body = json.dumps({"cwd": current_folder(), **fields}).encode()
    return json.loads(calling.post(places, f"/person/{name}", body))


def current_folder() -> str:
    """Once the folder is deleted, only the shell knows where it was."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        if not os.path.isabs(folder := os.environ.get("PWD", "")):
            raise HookdError("the current folder has been deleted. Go to another one.") from None
        return os.path.realpath(folder)
