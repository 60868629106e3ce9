import click

from hookd.model.places import Places
from hookd.setup.install import control


@click.command()
def stop() -> None:
    """Stop the daemon once it has answered the calls in flight. The next event starts it again.

    \b
    Example:
      hookd stop
    """
    was_running = control.stop(Places.from_environment())
    click.echo("Stopped hookd." if was_running else "hookd is not running.")
