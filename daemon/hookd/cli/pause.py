import re

import click

from hookd.cli.output import clock, print_line
from hookd.cli.wishes import wish
from hookd.common.errors import HookdError

UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600}


@click.command()
@click.argument("duration")
def pause(duration: str) -> None:
    """Stop refusing calls for DURATION (such as 90s, 10m or 1h30m), in every session.

    Findings still go in the ledger, copies are still kept, and self-protect stays on.

    \b
    Example:
      hookd pause 10m
    """
    seconds = sum(int(count) * UNIT_SECONDS[unit] for count, unit in re.findall(r"(\d{1,9})([smh])", duration))
    if not seconds or not re.fullmatch(r"(\d{1,9}[smh])+", duration):
        raise HookdError(f"{duration!r} is not a duration such as 90s, 10m or 1h30m.")
    print_line(f"Paused until {clock(wish('pause', seconds=seconds)['until'])}. `hookd resume` ends it sooner.")
