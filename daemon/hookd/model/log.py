"""The daemon's log, for modules that the command line loads too."""

from typing import Any


def logger() -> Any:
    """structlog is imported only when there is something to say: that takes as long as a whole command."""
    import structlog

    return structlog.get_logger()
