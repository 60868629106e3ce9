from pathlib import Path

import click

from hookd.cli.client_option import client_option
from hookd.model.places import Places
from hookd.setup.install.installation import Installation


@click.command()
@client_option("Guard this agent too. May be repeated. Without it: those of the last install, or else Claude Code.")
@click.option(
    "--settings",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Register in this file, as for Claude Code's own `--settings FILE`.",
)
@click.option(
    "--transport",
    type=click.Choice(["shim", "http"]),
    help="How Claude Code's tool events reach the daemon. The shim at first, and then whatever was chosen last.",
)
@click.option("--single-user", is_flag=True, help="State that nobody else runs programs here, for --transport http.")
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
def install(
    names: tuple[str, ...], settings: Path | None, transport: str | None, single_user: bool, dry_run: bool
) -> None:
    """Register hookd with your agents and start the daemon. Run it again after an upgrade.

    \b
    Example:
      hookd install --client codex --dry-run
    """
    places, file = Places.from_environment(), settings and settings.absolute()
    installation = Installation(names, places, file, transport, single_user)
    for line in installation.preview() if dry_run else installation.carry_out():
        click.echo(line)
