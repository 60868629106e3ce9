import click

from hookd import clients
from hookd.cli.here import Here
from hookd.cli.output import json_option, print_json, print_line
from hookd.cli.selection import ledger_option
from hookd.cli.times import parse_moment, since_option
from hookd.model.places import Places
from hookd.reports.ledgers import Ledgers
from hookd.reports.lines import describe_skipped
from hookd.reports.reflection import reflect_on, save, sections


@click.command()
@since_option
@ledger_option
@click.option("--dry-run", is_flag=True, help="Write no file, so that the last one stays the baseline.")
@click.option("--install-skill", is_flag=True, help="Only add the /reflect skill to Claude Code.")
@json_option
def reflect(since: str | None, file: str | None, dry_run: bool, install_skill: bool, as_json: bool) -> None:
    """Propose changes from this project's findings and Claude Code's memories, and compare with the last time.

    It applies nothing. The figures are saved in a dated file under .harness/.

    \b
    Example:
      hookd reflect --since 30d
    """
    if install_skill:
        if dry_run:
            raise click.UsageError("--dry-run does not go with --install-skill.")
        skill = clients.extras().install_skill(Places.from_environment())
        print_line(f"Wrote {skill}. Type /reflect in {clients.client().title}.")
        return
    ledgers = Ledgers(file=file)
    reflection = reflect_on(ledgers, Here().plan, parse_moment(since))
    if not dry_run:
        reflection.file = save(reflection, ledgers)
    if as_json:
        print_json(reflection)
        return
    for heading, lines in sections(reflection):
        print_line(heading, bold=True)
        for line in lines:
            print_line(f"  {line}".rstrip())
        click.echo()
    if reflection.skipped:
        print_line(describe_skipped(reflection.skipped), fg="yellow")
    print_line("Nothing was applied." if reflection.proposals else "There is nothing to propose.")
    if reflection.file:
        print_line(f"Saved as {ledgers.host.show(reflection.file)}")
