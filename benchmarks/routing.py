"""What `route-tools` refuses among real commands: `python -m benchmarks.routing COMMANDS.jsonl`.

The commands are only judged, never run, in a project that holds the files that they name.
"""

import argparse
import json
import os
import random
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from benchmarks.corpus import fresh_lab, load_commands
from hookd.model.effects import HOLE, Action, FileEffect, Run, Unknown
from hookd.model.paths import is_within, name_of, upwards
from hookd.model.text import printable, shorten
from tests.support.lab import Lab

PROFILE = ".hookd.toml"
CONTENT = "a line\n" * 300


def named_paths(lab: Lab, command: str) -> Iterator[str]:
    """A glob stands for one file that it matches."""
    for effect in lab.effects(command):
        if isinstance(effect, FileEffect) and effect.action is not Action.CREATE:
            yield effect.path.replace("*", "some")
        elif isinstance(effect, Unknown):
            yield from effect.paths


def add_entered_folders(lab: Lab, commands: list[str], roots: tuple[str, ...]) -> None:
    """Where a `cd` fails, the rest of the command is about another folder than it was."""
    runs = (effect for command in commands for effect in lab.effects(command) if isinstance(effect, Run))
    for folder in {
        os.path.normpath(os.path.join(run.folder, run.arguments[-1])) for run in runs if run.program == "cd"
    }:
        if HOLE not in folder and any(is_within(folder, root) for root in roots):
            os.makedirs(folder, exist_ok=True)


def add_named_files(lab: Lab, commands: list[str]) -> int:
    """A name with no dot stands for a folder of code."""
    paths = {path for command in commands for path in named_paths(lab, command) if is_within(path, str(lab.project))}
    paths = {path for path in paths if "/.git/" not in f"{path}/" and name_of(path) not in (".gitignore", PROFILE)}
    folders = {folder for path in paths for folder in upwards(path) if folder != path}
    files = []
    for path in sorted(paths - folders):
        with suppress(OSError):
            files.append(lab.write(path if "." in name_of(path) else f"{path}/code.go", CONTENT))
    lab.bash("git add -A && git commit -qm 'Add the named files'")
    return len(files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands")
    parser.add_argument("--sample", type=int, help="print only this many refusals")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without-search-tools", action="store_true", help="as in a session with no Grep or Glob")
    options = parser.parse_args()
    with fresh_lab() as lab, tempfile.TemporaryDirectory() as temp:
        lab.write(PROFILE, "[route-tools]\n")
        tools = ["Read", "Edit", "Write", *([] if options.without_search_tools else ["Grep", "Glob"])]
        snapshot = {"type": "prompt_snapshot", "tools": [{"name": name} for name in tools]}
        (lab.path / "transcript.jsonl").write_text(json.dumps({"attachment": snapshot}) + "\n")
        commands = [re.sub(r"(?<![\w/])/tmp/", f"{temp}/", text) for text in load_commands(options.commands, lab)]
        add_entered_folders(lab, commands, (str(lab.path), temp))
        files = add_named_files(lab, commands)
        refusals = []
        for command in commands:
            findings = lab.findings("Bash", {"command": command})
            if messages := [finding.message for finding in findings if finding.rule == "route-tools"]:
                lines = [shorten(printable(command), 600), *map(printable, messages)]
                refusals.append("\n    ".join(lines).replace(str(lab.project), "$PROJECT"))
    print(*random.Random(options.seed).sample(refusals, min(options.sample or len(refusals), len(refusals))), sep="\n")
    print(f"{len(refusals)} of {len(commands)} commands refused, in a project with {files} named files")


if __name__ == "__main__":
    main()
