from collections.abc import Callable
from typing import TypeVar

import click

from hookd import clients

Command = TypeVar("Command", bound=Callable[..., None])


class InstallableClient(click.Choice[str]):
    def get_invalid_choice_message(self, value: str, ctx: click.Context | None) -> str:
        if value not in clients.NAMES:
            return super().get_invalid_choice_message(value, ctx)
        guest = clients.client(value)
        host = clients.client(guest.dialect.runs_entries_of)
        return f"{guest.title} runs {host.title}'s entries, and has none of its own. Use `--client {host.name}`."


def client_option(help_: str) -> Callable[[Command], Command]:
    choice = InstallableClient(clients.installable())
    return click.option("--client", "names", type=choice, multiple=True, help=help_)
