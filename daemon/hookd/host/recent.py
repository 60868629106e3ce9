"""Hosts for work on the event loop.

What was seen of the disk after an event came in is as good for that event as a new look. So the steps of one event,
and events that waited together, ask each question once.
"""

from collections.abc import Mapping
from time import monotonic

from hookd.host import Host
from hookd.host.budget import LOOP_SECONDS, Budget
from hookd.host.files import Files
from hookd.model.client import Client
from hookd.model.places import Places


class RecentView:
    def __init__(self, client: Client, places: Places) -> None:
        self._client = client
        self._places = places
        self._files: Files | None = None
        self._begun = 0.0

    def host(self, environment: Mapping[str, str], cwd: str, received: float) -> Host:
        budget, now = Budget.on_loop(), monotonic()
        if self._files is None or self._begun < received or self._begun < now - LOOP_SECONDS:
            self._files, self._begun = Files(budget), now
        self._files.budget = budget
        return Host(self._client, self._places, environment, cwd, budget, self._files)
