"""How many tool calls each project has had each day (UTC), so that findings can be given per call."""

import math
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.saving import write_atomically
from hookd.model.client import Client
from hookd.model.places import Places
from hookd.model.text import printable

FORMAT_VERSION = 1
FILE_NAME = "tool-calls.json"
KEPT = timedelta(days=400)

ByDay = dict[str, int]


class _Counts(Struct):
    v: int
    projects: dict[str, ByDay]


def load_calls(places: Places) -> dict[str, ByDay]:
    try:
        return msgspec.json.decode(Path(places.state, FILE_NAME).read_bytes(), type=_Counts).projects
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


class ToolCalls:
    def __init__(self, client: Client, places: Places) -> None:
        self._client = client
        self._places = places
        self.unsaved: Counter[str] = Counter()  # by checkout

    def save(self) -> None:
        if not self.unsaved:
            return
        now, host = datetime.now(UTC), Host(self._client, self._places, {}, "/", Budget(math.inf))
        today, oldest = now.date().isoformat(), (now - KEPT).date().isoformat()
        unsaved, self.unsaved = self.unsaved, Counter()
        projects = {
            project: {day: count for day, count in days.items() if day >= oldest}
            for project, days in load_calls(self._places).items()
            if max(days, default="") >= oldest
        }
        for checkout, count in unsaved.items():
            days = projects.setdefault(printable(host.main_checkout(checkout)), {})
            days[today] = days.get(today, 0) + count
        write_atomically(Path(self._places.state, FILE_NAME), msgspec.json.encode(_Counts(FORMAT_VERSION, projects)))
