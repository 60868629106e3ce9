from collections.abc import Callable
from typing import TypeVar

import click

from hookd import clients

Command = TypeVar("Command", bound=Callable[..., None])


def client_option(help_: str) -> Callable[[Command], Command]:
    return click.option("--client", "names", type=click.Choice(clients.installable()), multiple=True, help=help_)
