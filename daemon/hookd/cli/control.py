"""Ask the daemon for something that only a person may ask."""

import json
import os
from typing import Any

from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.server.finding import find_daemon
from hookd.setup.install import calling
from hookd.store.installed import record


def wish(name: str, *, needs_install: bool = True, **fields: Any) -> Any:
    """Where hookd is not installed, no daemon is left running that did not run before."""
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
    body = json.dumps({"cwd": os.getcwd(), **fields}).encode()
    return json.loads(calling.post(places, f"/person/{name}", body))
