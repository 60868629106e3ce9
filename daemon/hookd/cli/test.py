import sys

import click

from hookd.cli.here import Here
from hookd.cli.output import json_option, print_json, print_line
from hookd.model.text import counted, shorten
from hookd.pipeline.examples import Trial, trials


@click.command()
@json_option
def test(as_json: bool) -> None:
    """Judge the `stop` and `pass` examples of the settings in force here. Nothing is run or recorded.

    They stand in an [examples] table, or in a [[rule]]. Exits with 1 when one fails or a settings file has a fault.

    \b
    Example:
      hookd test --json
    """
    here = Here()
    results = [trial for layer in here.layers if not layer.is_held for trial in trials(layer, here.settings, here.host)]
    failed = [trial for trial in results if not trial.ok]
    if as_json:
        counts = {"passed": len(results) - len(failed), "failed": len(failed)}
        print_json(counts | {"examples": results, "notices": here.notices})
    else:
        for notice in here.notices:
            print_line(notice, fg="yellow")
        for trial in failed:
            _show_failure(trial, here)
        hint = "No examples here. Add `stop` and `pass` lists to a [[rule]], or to an [examples] table."
        print_line(f"{counted(len(results), 'example')}, {len(failed)} failed." if results else hint)
    sys.exit(1 if failed or here.has_faults else 0)


def _show_failure(trial: Trial, here: Here) -> None:
    owner = trial.rule or "[examples]"
    print_line(f"{here.host.show(trial.file)}, {owner}: must {trial.expected}: {shorten(trial.spelled, 200)}", fg="red")
    for message in trial.messages or ["This rule does not fire." if trial.rule else "Nothing stops it."]:
        print_line(f"  {message}")
