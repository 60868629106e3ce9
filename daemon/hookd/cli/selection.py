"""The options with which `log` and `report` choose ledgers and entries."""

import math
import os
from collections.abc import Callable
from functools import wraps

import click

from hookd import clients
from hookd.cli.times import parse_moment, since_option
from hookd.model.paths import child
from hookd.reports.ledgers import Filter, Ledgers
from hookd.reports.rows import BY_A_PERSON, in_project
from hookd.reports.tally import DECISIONS

all_option = click.option("--all", "everywhere", is_flag=True, help="Read the ledgers of every project.")
ledger_option = click.option("--ledger", "file", metavar="FILE", help="Read this ledger and its rotated files.")

_DECISION = click.Choice([*DECISIONS, *sorted(BY_A_PERSON)])
_CLIENT = click.Choice(clients.NAMES)
_OPTIONS = (
    click.option("--rule", "rules", metavar="NAME", multiple=True, help="Only this rule. May be repeated."),
    click.option("--path", metavar="PATH", help="Only this file, or what lies in this folder."),
    click.option("--session", metavar="ID", default="", help="Only the session whose id starts so."),
    click.option("--client", "names", multiple=True, type=_CLIENT, help="Only this agent. May be repeated."),
    click.option("--decision", "decisions", multiple=True, type=_DECISION, help="Only this one. May be repeated."),
    since_option,
    click.option("--until", metavar="TIME", help="Only what came before this time."),
    all_option,
    ledger_option,
)


def with_filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and gives the command `ledgers` and `wanted` in their place."""

    @wraps(command)
    def selected(
        *,
        rules: tuple[str, ...],
        decisions: tuple[str, ...],
        path: str | None,
        session: str,
        names: tuple[str, ...],
        since: str | None,
        until: str | None,
        everywhere: bool,
        file: str | None,
        **others: object,
    ) -> None:
        ledgers = Ledgers(everywhere=everywhere, file=file)
        path = _in_project(path, ledgers) if path else None
        wanted = Filter(
            rules=rules,
            decisions=decisions,
            path=path,
            session=session,
            clients=names,
            since=parse_moment(since),
            until=parse_moment(until, math.inf),
        )
        command(ledgers=ledgers, wanted=wanted, **others)

    for option in reversed(_OPTIONS):
        option(selected)
    return selected


def _in_project(spelled: str, ledgers: Ledgers) -> str:
    """The path in the project. It is taken from the current folder if it exists there, or else from the root."""
    is_here = os.path.isabs(spelled) or os.path.lexists(child(ledgers.host.cwd, spelled))
    return in_project(os.path.realpath(spelled) if is_here else spelled, ledgers.checkout, ledgers.project)
