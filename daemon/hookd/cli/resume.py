import click

from hookd.cli.control import send_control_request
from hookd.cli.output import print_line
from hookd.cli.pause import scope_fields
from hookd.store.report import pause_phrase


@click.command()
@click.option("--project", is_flag=True, help="Only the pause of the current folder's project.")
@click.option("--session", metavar="ID", help="Only the pause of this session.")
def resume(project: bool, session: str | None) -> None:
    """End every pause, or that of one project or session.

    \b
    Example:
      hookd resume
    """
    answer = send_control_request("resume", **scope_fields(project, session))
    if answer["pauses"]:
        print_line("That pause has ended." if answer["ended"] else "There was no such pause.")
    else:
        print_line("The rules hold again." if answer["ended"] else "hookd was not paused.")
    for pause in answer["pauses"]:
        print_line(f"The rules are still {pause_phrase(pause)}.", fg="yellow")
