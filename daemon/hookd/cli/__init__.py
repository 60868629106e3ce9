"""The `hookd` command. Each subcommand is the function of that name in the module of that name, imported on use."""

import sys
from importlib import import_module

import click

from hookd.common.errors import HookdError

COMMANDS = (
    "install",
    "uninstall",
    "init",
    "freeze",
    "trust",
    "config",
    "rules",
    "test",
    "status",
    "doctor",
    "explain",
    "log",
    "report",
    "reflect",
    "mark",
    "audit",
    "undo",
    "allow",
    "pause",
    "resume",
    "serve",
    "start",
    "stop",
    "restart",
)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"hookd.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hookd")
def hookd() -> None:
    """Enforce what CLAUDE.md can only ask for.

    \b
    Example:
      hookd install && hookd freeze protected/
    """


def main() -> None:
    try:
        hookd()
    except (HookdError, OSError) as error:
        click.echo(f"hookd: {error}", err=True)
        sys.exit(1)
