"""The `hookd` command. Each subcommand is the function of that name in the module of that name, imported on use."""

import gc
import sys
from importlib import import_module

import click

from hookd.model.errors import HookdError

ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000  # Imports make many objects and little garbage.

JOBS = {
    "Set up": {
        "install": "Register with your agents and start the daemon.",
        "uninstall": "Take hookd out of your agents' settings and stop it.",
        "doctor": "Prove that the guard is live, or say how to mend it.",
        "status": "Show the daemon and its sessions.",
    },
    "Decide what to stop": {
        "init": "Read the project, and write a first profile for it.",
        "freeze": "Keep the agent from changing files or folders.",
        "unfreeze": "Let the agent change frozen files or folders again.",
        "rules": "List the policies, or print the page of one.",
        "config": "Show the settings in force here, and their origins.",
        "trust": "Approve a profile's programs, plug-ins and exceptions.",
        "explain": "Show what a command would do, and what hookd would answer.",
        "test": "Judge a profile's own examples.",
    },
    "See and undo what changed": {
        "changes": "List the calls that changed files.",
        "diff": "Show what calls changed, as a patch.",
        "undo": "Put back what a call, a session or a time changed.",
        "forget": "Erase what the journal holds of some files, or all of it.",
    },
    "Make an exception": {
        "allow": "Let one refused call through.",
        "pause": "Stop refusing calls for a while.",
        "resume": "End a pause.",
    },
    "Learn from what was stopped": {
        "log": "List what was stopped or warned of, or show one entry.",
        "report": "Count the findings, and show where they cluster.",
        "reflect": "Propose changes to your rules from the ledger.",
        "mark": "Record that a rule should not have fired.",
        "audit": "Replay Claude Code's past sessions against today's rules.",
    },
    "Control the daemon": {
        "start": "Start the daemon.",
        "stop": "Stop the daemon.",
        "restart": "Stop the daemon and start a new one.",
        "serve": "Run the daemon in the foreground.",
    },
}
COMMANDS = [name for commands in JOBS.values() for name in commands]


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"hookd.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(args[0], COMMANDS, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in commands.items()])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hookd")
def hookd() -> None:
    """Stop a coding agent's harmful calls, record what the others changed, and undo it.

    \b
    Example:
      hookd install && hookd freeze protected/
    """


def main() -> None:
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]  # or structlog imports it, for nothing
    try:
        hookd()
    except (HookdError, OSError) as error:
        click.echo(f"hookd: {_cause(error)}", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # Python would otherwise search all that was imported for garbage, just before it exits.


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename!r}: {error.strerror}."
    return str(error)
