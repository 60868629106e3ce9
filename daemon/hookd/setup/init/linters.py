"""The linters and formatters that a project has."""

import fnmatch
import re
from collections.abc import Iterator

from hookd.setup.init.knowledge import Linter, knowledge
from hookd.setup.init.tables import Table
from hookd.setup.init.tasks import Tasks
from hookd.setup.init.tree import Tree


def linters_of(tree: Tree) -> list[Linter]:
    names = tree.folders.get("", [])
    return [
        linter
        for linter in knowledge().linters
        if any(fnmatch.filter(names, config) for config in linter.configs)
        or any(re.search(sign, tree.text(name)) for name, sign in linter.says.items())
    ]


def lint_tables(linters: list[Linter], tree: Tree, not_handwritten: list[str]) -> Iterator[Table]:
    runnable = [linter for linter in linters if linter.run]
    if runnable and not_handwritten:
        yield Table("[lint]", "Linters skip what a tool wrote", {"exclude": not_handwritten})
    for linter in runnable:
        name, *arguments = linter.run
        program = _program_of(linter, tree)
        about = f"Run {name.rpartition('/')[2]} after a call writes its files, once you have run `hookd trust`"
        yield Table("[[lint.commands]]", about, {"paths": list(linter.paths), "run": [program, *arguments]})


def _program_of(linter: Linter, tree: Tree) -> str:
    name, host = linter.run[0], tree.host
    places = [f"{home}/{name}" for home in linter.homes]
    if installed := [path for path in places if host.files.exists(host.resolve(path, host.cwd))]:
        return installed[0]
    return places[0] if any(f'"{name}"' in tree.text(lock) for lock in linter.locks) else name


def fixers_of(paths: list[str], linters: list[Linter], tasks: Tasks) -> Iterator[str]:
    """How the project formats such files: by the tasks that run a formatter, or directly if none does."""
    for linter in linters:
        if any(fnmatch.filter(paths, pattern) for pattern in linter.paths):
            for command in linter.fixes:
                yield from tasks.commands_for(tasks.running_any([command])) or [command]
