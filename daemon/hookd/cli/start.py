import click

from hookd.model.places import Places
from hookd.setup.install import control


@click.command()
def start() -> None:
    """Start the daemon, unless this version of it is already running.

    \b
    Example:
      hookd start
    """
    click.echo(control.start(Places.from_environment()))
