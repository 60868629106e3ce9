import click

from hookd.model.places import Places
from hookd.setup.install import control


@click.command()
def restart() -> None:
    """Stop the daemon and start a new one. Sessions keep their state.

    \b
    Example:
      hookd restart
    """
    places = Places.from_environment()
    control.stop(places)
    click.echo(control.start(places))
