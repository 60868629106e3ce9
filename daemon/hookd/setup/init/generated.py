"""Generated files, and the commands that make them."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import basename, dirname, join

from hookd.config.patterns import fault_in, literal_pattern
from hookd.model.text import some_of
from hookd.setup.init.knowledge import Generator, knowledge
from hookd.setup.init.tables import Table, frozen
from hookd.setup.init.tasks import Task, Tasks
from hookd.setup.init.tree import Tree

MAX_OPENED = 20_000
HEADER_BYTES = 1500
MAX_PATTERNS = 200


def generated(tree: Tree, tasks: Tasks, taken: set[str]) -> Iterator[Table]:
    """One table for each set of writers. `taken` are the files that other tables cover."""
    headers = {path: header for path, header in _headers(tree).items() if path not in taken}
    generators = {path: _generator_of(header) for path, header in headers.items()}
    by_origin: dict[tuple[Generator | None, str], list[str]] = {}
    for path, generator in generators.items():
        by_origin.setdefault((generator, "" if generator else dirname(path)), []).append(path)
    groups: dict[tuple[str, ...], list[str]] = {}
    for (generator, _), paths in by_origin.items():
        groups.setdefault(_writers(paths, headers[paths[0]], generator, tasks), []).extend(paths)
    sizes = Counter(folder for path in tree.paths() for folder in _folders_above(path)) if groups else Counter()
    for writers, paths in groups.items():
        names = {name for path in paths if (generator := generators[path]) for name in generator.names}
        patterns = _patterns(paths, names, sizes)
        remedy = f"Change its source, then {tasks.advice(writers[0])}." if writers else "Change its source."
        about = f"Generated files: {some_of([pattern.lstrip('/') for pattern in patterns])}"
        table = frozen(about, patterns[:MAX_PATTERNS], f"This file is generated. {remedy}", writers)
        if len(patterns) > MAX_PATTERNS:
            table.about += f". Only the first {MAX_PATTERNS} are listed"
        if not writers:
            table.why_off = "no generator was found, so name it in `writers` first"
        yield table


def _headers(tree: Tree) -> dict[str, str]:
    """The start of each file that says it is generated, or that .gitattributes says so of."""
    known = knowledge()
    declared = {path for patterns in _declared_patterns(tree) for path in tree.matching(patterns)}
    likely, mark = re.compile(known.generated_names), re.compile(known.generated_header)
    opened = heapq.nsmallest(MAX_OPENED, tree.paths(), key=lambda path: (path not in declared, not likely.search(path)))
    starts = ((path, tree.text(path, HEADER_BYTES)) for path in opened)
    found = {
        path: start
        for path, start in starts
        if path in declared or ("enerated" in start.lower() and _is_marked(path, start, mark))
    }
    return dict(sorted((dict.fromkeys(declared, "") | found).items()))


def _is_marked(path: str, start: str, mark: re.Pattern[str]) -> bool:
    """Below a line of code, the mark is a text that a generator writes into other files."""
    found = mark.search(start)
    before = re.sub(r"(?s)/\*.*?(\*/|$)|<!--.*?(-->|$)", "", start[: found.start()]) if found else ""
    is_header = bool(found) and not re.search(r"(?m)^[ \t]*\w", before)
    return is_header and not path.endswith((".tmpl", ".tpl", ".j2", ".jinja", ".mustache", ".hbs"))


def _declared_patterns(tree: Tree) -> Iterator[list[str]]:
    for path in tree.named(".gitattributes"):
        base = literal_pattern(dirname(path), True) if dirname(path) else "/"
        patterns = []
        for pattern, sign, value in re.findall(
            r"(?m)^([^#\s]\S*)\s(?:.*\s)?([-!]?)linguist-generated(=\w+)?", tree.text(path)
        ):
            placed = base + (pattern.lstrip("/") if "/" in pattern else f"**/{pattern}")
            if not fault_in(placed):
                patterns.append(f"!{placed}" if sign or value == "=false" else placed)
        if patterns:
            yield patterns


def _generator_of(header: str) -> Generator | None:
    return next((one for one in knowledge().generators if re.search(one.header, header)), None)


def _writers(paths: list[str], header: str, generator: Generator | None, tasks: Tasks) -> tuple[str, ...]:
    programs = list(generator.writers) if generator else []
    if paths[0].endswith(".go"):
        programs.append("go generate")
    named = [task for task in tasks.all if re.search(knowledge().generating_tasks, task.name)]
    # A header often names the script that wrote it.
    scripts = re.findall(r"(?<![\w-])[\w-]+\.(?:py|sh|[cm]?[jt]s|rb)\b", header)
    direct = tasks.running_any([*programs, *(script for script in scripts if script != basename(paths[0]))])
    if used := [program for program in programs if tasks.running_any([program])]:
        programs = [program for program in programs if program in used or program == "go generate"]
    chosen = direct or [task for task in named if _mentions(task, paths[0])] or named
    return tuple(dict.fromkeys([*tasks.commands_for(chosen), *programs]))


def _mentions(task: Task, path: str) -> bool:
    inside = path.removeprefix(join(task.folder, ""))
    return (dirname(inside) or inside) in task.code


def _patterns(paths: list[str], names: set[str], sizes: Counter[str]) -> list[str]:
    """A whole folder or a kind of name where that fits, so that the generator's next file is covered too."""
    counts = Counter(folder for path in paths for folder in _folders_above(path))

    def is_generated(folder: str) -> bool:
        if basename(folder) in knowledge().generated_folders:
            return 2 * counts[folder] >= min(sizes[folder], MAX_OPENED)
        return counts[folder] == sizes[folder] > 2 and any(dirname(path) == folder for path in paths)

    whole = set(filter(is_generated, counts))

    def pattern_for(path: str) -> str:
        if folder := next(filter(whole.__contains__, _folders_above(path)), None):
            return literal_pattern(folder, True)
        return next((name for name in sorted(names) if fnmatchcase(path, name)), literal_pattern(path, False))

    return list(dict.fromkeys(map(pattern_for, paths)))


def _folders_above(path: str) -> Iterator[str]:
    """Outermost first, without the root."""
    end = path.find("/")
    while end > 0:
        yield path[:end]
        end = path.find("/", end + 1)
