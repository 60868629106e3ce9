"""Formatters and fixers: the files that one of `FORMATTERS` would rewrite."""

import re
from collections.abc import Iterator

from hookd.host.files import Kind
from hookd.model.effects import HOLE, Action, Cause
from hookd.shell.invocation import Invocation
from hookd.shell.listing import project_entries
from hookd.shell.options import Parsed
from hookd.shell.programs import program
from hookd.shell.programs.files import exists, expand_pattern
from hookd.shell.programs.formatters.exclusions import Exclusions, ruff_settings
from hookd.shell.programs.formatters.table import FORMATTERS, QUERIES, Formatter
from hookd.shell.values import swept

MAX_LISTED_FILES = 20_000  # judging each of many more would run into the deadline

# terraform has other subcommands, and a model of its own.
NAMES = {key.partition(" ")[0] for key in FORMATTERS} - {"terraform"}


@program(*NAMES)
def formatter(run: Invocation) -> None:
    if run.name in FORMATTERS:
        format_files(run, run.name, run.args)
        return
    index = next((index for index, word in enumerate(run.args) if f"{run.name} {word}" in FORMATTERS), None)
    if index is not None and not QUERIES.intersection(run.args[:index]):
        format_files(run, f"{run.name} {run.args[index]}", run.args[:index] + run.args[index + 1 :])
    elif run.args and run.args[0] not in QUERIES and run.args[0] not in ("--version", "--help"):
        run.unknown("hookd does not know this subcommand", run.args[1:])


def format_files(run: Invocation, key: str, arguments: list[str]) -> None:
    spec = FORMATTERS[key]
    options = spec.options.parse(arguments)
    if options.has("h", "help", "version"):
        return
    run.label = key
    options.operands = list(_without_values(run, spec, options))
    for report in filter(None, map(options.value, spec.reports.split())):
        if report not in ("-", "stdout", "stderr"):
            run.write(report)
    operands = [operand for operand in options.operands or spec.default.split() if operand != "-"]
    if not _writes(run, key, options):
        for operand in options.operands:
            run.read(operand)
        if any(word.startswith(HOLE) for word in options.operands[:-1]):
            run.unknown("an option that makes it write may be among the words that are not known")
        return
    run.cause = Cause.TASK_FORMATTER if _is_aimed_by_task(run, spec) else Cause.FORMATTER
    exclusions = Exclusions(run, key, options, operands)
    for operand in operands:
        if spec.is_javascript and operand.startswith("!"):
            continue
        for spelled in expand_pattern(run, operand) if spec.is_javascript else [operand]:
            folder = (spelled.removesuffix("...") or ".") if spec.endings == ".go" else spelled
            if run.is_folder(folder):
                _format_folder(run, spec, options, folder, exclusions)
            elif not exclusions.covers_named(spelled):
                run.edit(spelled, certain=False)


def _is_aimed_by_task(run: Invocation, spec: Formatter) -> bool:
    """Whether it runs in one of the project's own tasks, to which the call gave no path."""
    given = run.shell.task_arguments
    return given is not None and all(word.startswith("-") or _is_no_path(run, spec, word) for word in given)


def _without_values(run: Invocation, spec: Formatter, options: Parsed) -> Iterator[str]:
    """The operands. Formatters have too many settings to list, so a word after one is its value unless it is a path."""
    follows_unlisted = False
    for name, word in options.sequence:
        if name is None and not (follows_unlisted and _is_no_path(run, spec, word)):
            yield word
        follows_unlisted = name is not None and not word and name not in spec.options


def _is_no_path(run: Invocation, spec: Formatter, word: str) -> bool:
    looks_like_path = re.search(r"[/*?{]|^[-!]|\.\.\.", word) or word.endswith(tuple(spec.endings.split()))
    return not looks_like_path and run.path(word) is not None and not exists(run, word)


def _writes(run: Invocation, key: str, options: Parsed) -> bool:
    spec = FORMATTERS[key]
    if _is_on(options, spec.checks) or options.value("write") == "false" or options.value("emit") == "stdout":
        return False
    if key == "ruff check" and ruff_settings(run, "fix")[1] is True:
        return True
    return not spec.writes or _is_on(options, spec.writes)


def _is_on(options: Parsed, names: str) -> bool:
    return any(options.has(name) and options.value(name) != "false" for name in names.split())


def _format_folder(run: Invocation, spec: Formatter, options: Parsed, folder: str, exclusions: Exclusions) -> None:
    endings = tuple(ending.strip("*") for ending in spec.endings.split())
    endings += tuple(ending for listed in options.values("ext") for ending in listed.split(","))
    recurses = not spec.recurses or options.has(spec.recurses)
    # terraform takes the files of a folder even then; the Python tools refuse it.
    if not endings or not (recurses or spec is FORMATTERS["terraform fmt"]):
        return
    if exclusions.covers_named(folder):
        return

    def choose(path: str, is_folder: bool) -> bool | None:
        is_wanted = recurses if is_folder else path.endswith(endings)
        return None if is_wanted and not exclusions.covers(path, is_folder) else False

    ignore_names = [".gitignore"] if spec.heeds_git else []
    hidden = not spec.unhides or options.has(spec.unhides)
    entries = project_entries(run, folder, ignore_names=ignore_names, hidden=hidden, choose=choose)
    files = [path for path, kind in entries or () if kind is Kind.FILE]
    if entries is None or len(files) > MAX_LISTED_FILES:
        for ending in endings:
            run.change_below(folder, Action.EDIT, ending)
        return
    for path in files:
        run.edit(swept(path, folder), certain=False)
