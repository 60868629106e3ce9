"""Reads, searches and lookups in the shell."""

from collections import defaultdict
from collections.abc import Container, Iterator

from hookd.analysis.touches import effects_with_lists
from hookd.api import Call, FileEffect, Finding, Lines, Matches, Names
from hookd.clients.claude.rule_files import rules_covering
from hookd.clients.claude.rule_loading import start_folder
from hookd_policies.route_tools.calls import (
    MAX_CALLS_NAMED,
    glob_call,
    grep_call,
    grep_files_call,
    read_call,
    read_calls_for_search,
)
from hookd_policies.route_tools.sources import Sources

Redirection = tuple[str, list[str], list[str]]  # what a step would do, to which paths, and the calls that replace it


def shell_looks(call: Call, sources: Sources, tools: Container[str]) -> Iterator[Finding]:
    """One finding for all that a program does."""
    paths: dict[str, list[str]] = defaultdict(list)
    calls: dict[str, list[str]] = defaultdict(list)
    for description, its_paths, its_calls in _redirections(call, sources, tools):
        paths[description] += its_paths
        calls[description] += its_calls
    for description in paths:
        yield _refusal(
            call, description, list(dict.fromkeys(paths[description])), list(dict.fromkeys(calls[description]))
        )


def _redirections(call: Call, sources: Sources, tools: Container[str]) -> Iterator[Redirection]:
    steps: dict[tuple[str, Lines | Matches | Names], list[FileEffect]] = {}
    for look in effects_with_lists(call.event, call.effects, call.host):
        if isinstance(look, FileEffect) and look.view and not (look.scripts or sources.is_astray(look)):
            steps.setdefault((look.program, look.view), []).append(look)
    for (program, view), looks in steps.items():
        if isinstance(view, Names):
            if "Glob" in tools and sources.has_any_below(view.folder, view.globs, is_recursive=view.is_recursive):
                yield f"`{program}` would look for files in", [view.folder], [glob_call(view)]
        elif isinstance(view, Matches) and view.pattern and "Grep" in tools:
            yield from _searches(call, sources, program, view, looks)
        elif _suits_read(view, looks):
            files = sources.among(look.path for look in looks if call.host.files.is_file(look.path))
            if files and "Read" in tools and (calls := _reads(call, view, files[: MAX_CALLS_NAMED + 1])):
                yield f"`{program}` would read", files, calls


def _reads(call: Call, view: Lines | Matches, files: list[str]) -> list[str]:
    if isinstance(view, Lines):
        return [read_call(path, view, call.host) for path in files]
    return [read for path in files for read in read_calls_for_search(path, view, call.host)]


def _suits_read(view: Lines | Matches, looks: list[FileEffect]) -> bool:
    """Whether Read can replace the step. It replaces a search only if that shows lines of one file."""
    if isinstance(view, Lines):
        return True
    steps = [look.step.group for look in looks]
    return view.output == "lines" and not view.only_matching and len(set(steps)) == len(steps)


def _searches(
    call: Call, sources: Sources, program: str, view: Matches, looks: list[FileEffect]
) -> Iterator[Redirection]:
    disk, paths = call.host.files, [look.path for look in looks]
    folders = [path for path in paths if disk.is_folder(path) and sources.has_any_below(path, view.globs)]
    files = sources.among(filter(disk.is_file, paths))
    calls = [grep_call(folder, view, view.globs) for folder in folders]
    if files:
        calls.append(grep_files_call(files, view, {look.sweep for look in looks}))
    # The client loads no rules for Grep.
    if len(files) == 1 and rules_covering(files, start_folder(call), call.host) and not call.has_read(files[0]):
        calls.append(f"{read_call(files[0], Lines(1, 1), call.host)}, which loads its rules")
    if calls:
        yield f"`{program}` would search", folders + files, calls


def _refusal(call: Call, description: str, paths: list[str], calls: list[str]) -> Finding:
    more = ", and the same for the others" if len(calls) > MAX_CALLS_NAMED else ""
    remedy = f"Instead call {' and '.join(calls[:MAX_CALLS_NAMED])}{more}."
    return Finding(paths[0], f"{description} {call.show_some(paths)} in the shell", remedy, also=tuple(paths[1:]))
