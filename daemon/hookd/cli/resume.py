import click

from hookd.cli.control import send_control_request
from hookd.cli.output import print_line


@click.command()
def resume() -> None:
    """End a pause.

    \b
    Example:
      hookd resume
    """
    print_line(
        "The rules hold again." if send_control_request("pause", seconds=0)["was_paused"] else "hookd was not paused."
    )
