"""The usual ways to write a time for `find -newermt`."""

import re
import time
from datetime import datetime

SECONDS = {"sec": 1, "second": 1, "min": 60, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}

_NAMED = {"now": "0 days", "today": "0 days", "yesterday": "1 day ago", "tomorrow": "1 day", "last week": "1 week ago"}
_RELATIVE = re.compile(r"([-+]?[0-9]{1,4}) *([a-z]+?)s?( ago)?")


def timestamp_of(text: str) -> float | None:
    """None for any other way."""
    if re.fullmatch(r"@[0-9]{1,12}", text):
        return int(text[1:])
    if relative := _RELATIVE.fullmatch(_NAMED.get(text, text)):
        count, unit = int(relative[1]) * (-1 if relative[3] else 1), relative[2]
        if unit in ("month", "year"):
            year, month, *rest = time.localtime()[:6]
            month += count * (12 if unit == "year" else 1)
            return time.mktime((year, month, rest[0], rest[1], rest[2], rest[3], 0, 0, -1))
        return time.time() + count * SECONDS[unit] if unit in SECONDS else None
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        return None


def end_of_today() -> float:
    return datetime.now().replace(hour=0, minute=0, second=0, microsecond=0).timestamp() + SECONDS["day"]
