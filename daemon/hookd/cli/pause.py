import click

from hookd.cli.control import send_control_request
from hookd.cli.output import print_line
from hookd.cli.times import clock, parse_duration


@click.command()
@click.argument("duration")
def pause(duration: str) -> None:
    """Stop refusing calls for DURATION (such as 90s, 10m or 1h30m), in every session.

    Findings still go in the ledger, copies are still kept, and self-protect stays on.

    \b
    Example:
      hookd pause 10m
    """
    until = send_control_request("pause", seconds=parse_duration(duration))["until"]
    print_line(f"Paused until {clock(until)}. `hookd resume` ends it sooner.")
