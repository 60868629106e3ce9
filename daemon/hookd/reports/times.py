"""Times as ledgers hold them."""

import math
from datetime import UTC, datetime

NO_TIME = -math.inf

_LATEST = datetime(9000, 1, 1).timestamp()


def moment_of(text: str | None) -> float:
    """Seconds since the epoch. A time with no offset is local."""
    try:
        moment = datetime.fromisoformat(text or "").timestamp()
    except (ValueError, OverflowError):
        return NO_TIME
    return moment if 0 <= moment < _LATEST else NO_TIME


def date_of(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).date().isoformat()
