import math
from collections import Counter
from pathlib import Path

import click

from hookd.cli.here import Here
from hookd.cli.output import print_line, print_table
from hookd.config.document import read_document
from hookd.host.saving import write_atomically
from hookd.model.errors import HookdError
from hookd.model.findings import Decision
from hookd.model.places import PROFILE_NAME
from hookd.model.text import counted, shorten
from hookd.reports.audit import run, sources
from hookd.reports.audit.replay import Request
from hookd.reports.audit.sources import Transcript
from hookd.reports.audit.tally import Tally
from hookd.setup.init.floods import Trial, leave_off_floods
from hookd.setup.init.survey import Survey, survey
from hookd.setup.init.tables import Table, text_of
from hookd.setup.init.template import PROFILE_MODE, template

MAX_REPLAYED_BYTES = 32 << 20


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the profile, and write nothing.")
def init(dry_run: bool) -> None:
    """Read the project in the current folder, and write a commented profile for it.

    It freezes lock files, generated and vendored files and committed migrations, adds the project's linters and
    Claude Code's denials, and tries the result on Claude Code's past sessions. It runs none of the project's code.

    \b
    Example:
      hookd init
    """
    profile = Path.cwd() / PROFILE_NAME
    if not dry_run and (profile.exists() or profile.is_symlink()):
        print_line(f"{profile} exists, and is left as it is. `hookd init --dry-run` prints a new one.")
        return
    here = Here()
    found, past = survey(here.host), PastSessions(here)
    if past.transcripts:
        size = Table("[file-size]", "Report a file that a call leaves over 400 lines")
        leave_off_floods([*found.tables, size], past.trial)
        size.why_off = size.why_off or "that is a matter of taste"
        found.tables.append(size)
    content = template(text_of(found.tables))
    if faults := read_document(content, is_user=False).faults:
        raise HookdError(f"the profile for this project would not load: {faults[0].cause}. Nothing was written.")
    if dry_run:
        click.echo(content, nl=False)
        return
    write_atomically(profile, content, PROFILE_MODE)
    Here().remember_good_versions()
    print_line(f"Wrote {profile}.")
    _print_survey(found)
    _print_past(past, [table for table in found.tables if not table.why_off])
    click.echo()
    has_linters = any(table.rule == "lint" for table in found.tables)
    print_line(f"Next: {'hookd trust, to switch the linters on' if has_linters else 'hookd freeze PATH'}")


class PastSessions:
    """The project's newest transcripts, replayed as `hookd audit` does."""

    def __init__(self, here: Here) -> None:
        self._places, self._project = here.places, here.host.in_main_checkout(here.host.cwd)
        found = sources.find((), self._project, -math.inf, here.host)
        self.transcripts: list[Transcript] = []
        room = MAX_REPLAYED_BYTES
        for transcript in sorted(found, key=lambda one: Path(one.path).stat().st_mtime, reverse=True):
            if room > 0:
                self.transcripts.append(transcript)
                room -= transcript.size

    def tally(self, tables: list[Table]) -> Tally:
        request = Request(self._places, self._project, template(text_of(tables)))
        return run.count(self.transcripts, request, lambda _: None, run.processes_for(self.transcripts)).before

    def trial(self, tables: list[Table]) -> Trial:
        return _trial_of(self.tally(tables))


def _trial_of(tally: Tally) -> Trial:
    blocked: Counter[str] = Counter()
    for (rule, decision), count in tally.findings.items():
        if decision != Decision.WARN:
            blocked[rule] += count
    return Trial(tally.totals["calls"], blocked)


def _print_survey(found: Survey) -> None:
    for table in found.tables:
        print_line(f"  {'off' if table.why_off else 'on '}  {table.about}")
        if table.why_off:
            print_line(f"       Left off: {table.why_off}.", dim=True)
    if found.not_carried:
        print_line(f"Left to the client, since no table says the same: {', '.join(found.not_carried)}")
    if found.replaced_hooks:
        click.echo()
        print_line("Your hook scripts that a policy may replace, to go by their words (see `hookd rules NAME`):")
        rows = [(shorten(command, 70), ", ".join(names)) for command, names in found.replaced_hooks.items()]
        print_table(rows, indent="  ")


def _print_past(past: PastSessions, tables: list[Table]) -> None:
    click.echo()
    if not past.transcripts:
        print_line("There are no past sessions of Claude Code here to try it on.")
        return
    tally = past.tally(tables)
    trial = _trial_of(tally)
    calls = f"{counted(trial.calls, 'call')} in {counted(len(past.transcripts), 'past transcript')}"
    print_line(f"With the defaults, it would have stopped {tally.totals['stopped']} of {calls}.")
    rows = [(rule, str(count), shorten(tally.examples[rule][0].call, 70)) for rule, count in trial.blocked.items()]
    if rows:
        print_table(sorted(rows), header=("RULE", "CALLS", "LATEST"), indent="  ")
        print_line("Files and git are judged as they are now. `hookd audit` has more.", dim=True)
