"""How often the default settings interrupt real work: `python -m benchmarks.interruptions COMMANDS.jsonl`.

The commands are only judged, never run: first in a clean project, then with every file that they name committed and
modified since.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress

from benchmarks.corpus import fresh_lab, load_commands
from hookd.model.effects import Action, Discard, FileEffect, Unknown
from hookd.model.findings import Decision
from hookd.model.paths import is_within, name_of, upwards
from hookd.model.text import printable, shorten
from tests.support.lab import Lab

CLEAN_LIMIT = 0.003
MODIFIED_LIMIT = 0.006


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


def report(lab: Lab, commands: list[str], title: str, limit: float) -> bool:
    interrupted = 0
    for command in commands:
        findings = [f for f in lab.findings("Bash", {"command": command}) if f.decision is not Decision.WARN]
        if findings:
            interrupted += 1
            print(f"  {shorten(printable(command), 300)}\n    {findings[0].rule}: {printable(findings[0].problem)}")
    print(
        f"{title}: {interrupted} of {len(commands)} interrupted, {interrupted / len(commands):.2%} (limit {limit:.1%})"
    )
    return interrupted <= limit * len(commands)


def main(path: str) -> int:
    with fresh_lab() as lab:
        lab.bash("git rm -q .hookd.toml && git commit -qm 'Use the defaults'")
        commands = load_commands(path, lab)
        is_quiet = report(lab, commands, "clean project", CLEAN_LIMIT)
        title = f"{modify_named_files(lab, commands)} named files modified"
        return 0 if report(lab, commands, title, MODIFIED_LIMIT) and is_quiet else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
