import click

from hookd.cli.control import send_control_request
from hookd.cli.output import print_line


@click.command()
@click.argument("refusal", metavar="ID")
def allow(refusal: str) -> None:
    """Let one refused call through, once, within a day. The ID is shown with the refusal and is in the ledger.

    \b
    Example:
      hookd allow 3fa85f6457
    """
    line = send_control_request("allow", id=refusal)["refusal"]
    print_line(f"This {line['tool']} call will pass once: {line['command'] or line['path'] or line['message']}")
    print_line("Tell the agent to try it again, unchanged.")
