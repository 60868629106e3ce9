"""How often the default settings interrupt real work: `python -m benchmarks.interruptions COMMANDS.jsonl`.

The commands are only judged, never run: first in a clean project, then with every file that they name committed and
modified since, and then with an ignored 100 MB database as well, which must not add an interruption.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from benchmarks.corpus import fresh_lab, load_commands
from hookd.model.effects import Action, Discard, FileEffect, Unknown
from hookd.model.findings import Decision, Finding
from hookd.model.paths import is_within, name_of, upwards
from hookd.model.text import printable, shorten
from tests.support.lab import Lab

CLEAN_LIMIT = 0.003
MODIFIED_LIMIT = 0.006
DATABASE = "local.db"
DATABASE_BYTES = 100 << 20


def named_paths(lab: Lab, command: str) -> Iterator[str]:
    for effect in lab.effects(command):
        if isinstance(effect, FileEffect) and not effect.sweep:
            is_folder = effect.subtree or (effect.action is Action.DELETE and " -r" in effect.source)
            yield f"{effect.path}/work.txt" if is_folder and "." not in name_of(effect.path) else effect.path
        elif isinstance(effect, Discard):
            yield from effect.named
        elif isinstance(effect, Unknown):
            yield from effect.paths


def modify_named_files(lab: Lab, commands: list[str]) -> int:
    """A name with no dot, and one that another path lies below, stands for a folder with a file in it."""
    project = str(lab.project)
    paths = {path for command in commands for path in named_paths(lab, command) if is_within(path, project)}
    paths = {
        path for path in paths if "/.git/" not in f"{path}/" and name_of(path) not in (".gitignore", ".hookd.toml")
    }
    folders = {folder for path in paths for folder in upwards(path) if folder != path}
    files = []
    for path in sorted(paths - folders):
        with suppress(OSError):
            files.append(lab.write(path if "." in name_of(path) else f"{path}/work.txt", "committed\n"))
    lab.bash("git add -A && git commit -qm 'Add the named files'")
    for file in files:
        file.write_text("committed\nmodified\n")
    return len(files)


def add_database(lab: Lab) -> None:
    lab.write(".git/info/exclude", f"{DATABASE}\n")
    os.truncate(lab.write(DATABASE, "SQLite format 3\0"), DATABASE_BYTES)


def objections(lab: Lab, command: str) -> list[Finding]:
    """No journal takes part, so the database counts as the one file of which no copy can be kept."""
    verdict = lab.judge(lab.event("PreToolUse", "Bash", {"command": command}))
    unheld = [keep.otherwise for keep in verdict.keeps if keep.otherwise and name_of(keep.path) == DATABASE]
    return [finding for finding in (*verdict.findings, *unheld) if finding.decision is not Decision.WARN]


def report(lab: Lab, commands: list[str], title: str) -> int:
    """Returns how many were interrupted."""
    interrupted = 0
    for command in commands:
        if findings := objections(lab, command):
            interrupted += 1
            print(f"  {shorten(printable(command), 300)}\n    {findings[0].rule}: {printable(findings[0].problem)}")
    print(f"{title}: {interrupted} of {len(commands)} interrupted, {interrupted / len(commands):.2%}")
    return interrupted


def main(path: str) -> int:
    with fresh_lab() as lab:
        lab.bash("git rm -q .hookd.toml && git commit -qm 'Use the defaults'")
        commands = load_commands(path, lab)
        clean = report(lab, commands, f"clean project (limit {CLEAN_LIMIT:.1%})")
        files = modify_named_files(lab, commands)
        modified = report(lab, commands, f"{files} named files modified (limit {MODIFIED_LIMIT:.1%})")
        add_database(lab)
        with_database = report(lab, commands, f"and an ignored database (limit {modified})")
    is_quiet = clean <= CLEAN_LIMIT * len(commands) and modified <= MODIFIED_LIMIT * len(commands)
    return 0 if is_quiet and with_database <= modified else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
