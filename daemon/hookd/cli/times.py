"""Times and durations as a person types and reads them."""

import re
import time

import click

from hookd.model.errors import HookdError
from hookd.reports.times import NO_TIME, moment_of

UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}

since_option = click.option("--since", metavar="TIME", help="Such as 2h, 7d, 2026-10-31 or 2026-10-31T14:00.")


def parse_moment(text: str | None, default: float = NO_TIME) -> float:
    if not text:
        return default
    if ago := re.fullmatch(r"(\d{1,6})([smhdw])", text):
        return time.time() - int(ago[1]) * UNIT_SECONDS[ago[2]]
    if (moment := moment_of(text)) == NO_TIME:
        raise HookdError(f"{text!r} is not a time such as 2h, 7d, 2026-10-31 or 2026-10-31T14:00.")
    return moment


def parse_duration(text: str) -> int:
    part = r"(\d{1,9})([smh])"
    seconds = sum(int(count) * UNIT_SECONDS[unit] for count, unit in re.findall(part, text))
    if not seconds or not re.fullmatch(f"(?:{part})+", text):
        raise HookdError(f"{text!r} is not a duration such as 90s, 10m or 1h30m.")
    return seconds


def age(moment: float) -> str:
    seconds = max(time.time() - moment, 0)
    for unit in "dhm":
        if seconds >= UNIT_SECONDS[unit]:
            return f"{seconds // UNIT_SECONDS[unit]:.0f}{unit}"
    return f"{seconds:.0f}s"


def clock(moment: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(moment))
