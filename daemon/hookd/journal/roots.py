"""Which folder's journal a call belongs to."""

from hookd.analysis.zones import Zones
from hookd.host import Host


def root_of(host: Host, session_project: str) -> str | None:
    """None in the home folder, above it, or in a system or temp folder: those are never covered as a whole."""
    return Zones(host, session_project).root
