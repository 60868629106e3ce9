"""Which daemon serves this home, and how it is started."""

import os
from dataclasses import replace

from hookd import clients
from hookd.model.places import Places
from hookd.store.installed import record
from hookd_shim.launch import Daemon


def find_daemon(places: Places) -> Daemon:
    if installed := record.load(places):
        return installed.daemon
    # With no record to read, the daemon has to arrive at the same socket by itself.
    daemon = new_daemon(places)
    runtime = {"XDG_RUNTIME_DIR": os.environ.get("XDG_RUNTIME_DIR", "")}
    return replace(daemon, environment=daemon.environment | runtime)


def new_daemon(places: Places) -> Daemon:
    """It gets no other variables than these, so they include where each client keeps its files."""
    variables: dict[str, str] = {}
    for name in clients.NAMES:
        variables |= clients.client(name).folder_variables(places)
    return record.describe_daemon(places, variables)
