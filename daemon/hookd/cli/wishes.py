"""Ask the daemon for something that only a person may ask."""

import json
import os
from typing import Any

from hookd.common.places import Places
from hookd.install import calling


def wish(name: str, **fields: Any) -> Any:
    body = json.dumps({"cwd": os.getcwd(), **fields}).encode()
    return json.loads(calling.post(Places.from_environment(), f"/person/{name}", body))
