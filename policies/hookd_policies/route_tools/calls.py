"""The exact calls of Read, Grep and Glob that show what a shell command would."""

import json
import os
from collections.abc import Iterator, Sequence
from itertools import islice

from hookd.host import Host
from hookd.model.paths import name_of
from hookd.model.text import some_of
from hookd.model.views import NAME_GLOB, Lines, Matches, Names
from hookd.shell.regexes import compile_regex, matchable

MAX_CALLS_NAMED = 3
MAX_NAMES_IN_GLOB = 6
MAX_LINES_READ_WHOLE = 200
LINES_AROUND_MATCH = 10

_OUTPUT_MODES = {"lines": "content", "files": "files_with_matches", "counts": "count"}


def tool_call(tool: str, **parameters: object) -> str:
    """A call for a message, such as `Read {"file_path": "/p/a.py"}`. Parameters with no value are left out."""
    return f"{tool} {json.dumps({key: value for key, value in parameters.items() if value}, ensure_ascii=False)}"


def read_call(path: str, lines: Lines, host: Host) -> str:
    first, count = lines.first, lines.count
    if first < 0:  # counted from the end
        content = host.files.read_bytes(path) or b""
        total = content.removesuffix(b"\n").count(b"\n") + 1
        first, count = total + 1 + first, count or -first
    return tool_call("Read", file_path=path, offset=first if first > 1 else None, limit=count)


def read_calls_for_search(path: str, matches: Matches, host: Host) -> list[str]:
    """A short file is read whole, and a long one around its matches. With no match to name, there is no call."""
    text = host.files.read_text(path)
    if text is None:
        return []
    lines = text.removesuffix("\n").split("\n")
    if len(lines) <= MAX_LINES_READ_WHOLE:
        return [read_call(path, Lines(), host)]
    numbers = list(islice(_matching_lines(lines, matches, host), matches.limit))
    ranges = _ranges_around(numbers, matches, len(lines))[:MAX_CALLS_NAMED]
    calls = [read_call(path, Lines(first, last - first + 1), host) for first, last in ranges]
    if later := [str(number) for number in numbers if number > ranges[-1][1]]:
        calls[-1] += f" (later matches, by line: {some_of(later)})"
    return calls


def _matching_lines(lines: Sequence[str], matches: Matches, host: Host) -> Iterator[int]:
    if regex := matches.pattern and compile_regex(matches.pattern, ignore_case=matches.ignore_case):
        for number, line in enumerate(lines, 1):
            host.budget.check()
            if regex.search(matchable(line)):
                yield number


def _ranges_around(numbers: Sequence[int], matches: Matches, total: int) -> list[tuple[int, int]]:
    """First and last lines. Ranges that touch are joined, up to the length of a short file."""
    before, after = max(matches.before, LINES_AROUND_MATCH), max(matches.after, LINES_AROUND_MATCH)
    ranges: list[tuple[int, int]] = []
    for number in numbers:
        first, last = max(number - before, 1), min(number + after, total)
        if not ranges or first > ranges[-1][1] + 1:
            ranges.append((first, last))
        elif last - ranges[-1][0] < MAX_LINES_READ_WHOLE:
            ranges[-1] = (ranges[-1][0], last)
        elif last > ranges[-1][1]:
            ranges.append((ranges[-1][1] + 1, last))
    return ranges


def grep_files_call(files: Sequence[str], matches: Matches, sweeps: set[str | None]) -> str:
    """Several files are searched in the folder that holds them all, by the globs that chose them if there are such."""
    written = sorted({name_of(sweep or "") for sweep in sweeps})
    glob = _either(written) if all(map(NAME_GLOB.fullmatch, written)) else _glob_for(files)
    return grep_call(os.path.commonpath(files), matches, [glob] if files[1:] else [])


def grep_call(path: str, matches: Matches, globs: Sequence[str]) -> str:
    shows_lines = matches.output == "lines"
    context = {"-C": matches.after} if matches.before == matches.after else {"-B": matches.before, "-A": matches.after}
    return tool_call(
        "Grep",
        pattern=matches.pattern,
        path=path,
        glob=" ".join(globs),
        type=matches.file_type,
        output_mode=_OUTPUT_MODES[matches.output],
        **{"-i": matches.ignore_case, "-o": matches.only_matching, **(context if shows_lines else {})},
        head_limit=matches.limit,
    )


def glob_call(names: Names) -> str:
    return tool_call("Glob", pattern=("**/" if names.is_recursive else "") + _either(names.globs), path=names.folder)


def _glob_for(paths: Sequence[str]) -> str:
    names = sorted(set(map(name_of, paths)))
    if len(names) <= MAX_NAMES_IN_GLOB:
        return _either(names)
    shared_ending = os.path.commonprefix([name[::-1] for name in names])[::-1]  # noqa: RUF071 (by character)
    return f"*{shared_ending}" if "." in shared_ending else _either(sorted(set(map(_by_ending, names))))


def _by_ending(name: str) -> str:
    ending = os.path.splitext(name)[1]
    return f"*{ending}" if ending else name


def _either(globs: Sequence[str]) -> str:
    return globs[0] if len(globs) == 1 else "{" + ",".join(globs) + "}"
