import click

from hookd.cli.control import current_project, send_control_request
from hookd.cli.output import print_line
from hookd.model.errors import HookdError
from hookd.model.session import short_id
from hookd.model.text import some_of


@click.command()
@click.argument("refusal", metavar="[ID]", required=False)
@click.option("--for-session", is_flag=True, help="Lift that rule on those files until the session ends.")
def allow(refusal: str | None, for_session: bool) -> None:
    """Let one refused call through, once, within a day: that of ID, or this project's last.

    The ID is shown with the refusal and is in the ledger. The start of it is enough.

    \b
    Example:
      hookd allow 3fa8 --for-session
    """
    if refusal == "":
        raise HookdError("the ID is empty. Leave it out to allow this project's last refusal.")
    answer = send_control_request("allow", id=refusal or "", project=current_project(), for_session=for_session)
    line = answer["refusal"]
    call = line["command"] or line["path"] or line["message"]
    if for_session:
        rules, reach = some_of(answer["rules"]), "the files of this" if line["path"] else "this very"
        print_line(
            f"Until session {short_id(line['session'])} ends, {rules} will pass {reach} {line['tool']} call: {call}"
        )
        print_line("Tell the agent to try it again.")
    else:
        print_line(f"This {line['tool']} call will pass once: {call}")
        print_line("Tell the agent to try it again, unchanged.")
