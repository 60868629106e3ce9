from pathlib import Path

import click

from hookd.cli.client_option import client_option
from hookd.model.places import Places
from hookd.setup.install.removal import Removal


@click.command()
@client_option("Take hookd out of this agent only. It stays installed for the others.")
@click.option(
    "--settings",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Take hookd out of this file only. It stays installed while another file registers it.",
)
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
def uninstall(names: tuple[str, ...], settings: Path | None, dry_run: bool) -> None:
    """Take hookd out of your agents' settings and stop the daemon. Profiles, ledgers and state stay.

    Every machine that shares a settings file loses its entries too.

    \b
    Example:
      hookd uninstall --dry-run
    """
    removal = Removal(names, Places.from_environment(), settings and settings.absolute())
    for line in removal.preview() if dry_run else removal.carry_out():
        click.echo(line)
