"""What a search for lines would print, whichever program makes it."""

import re
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from hookd.model.caching import cached_property
from hookd.model.effects import HOLE, Action
from hookd.model.views import Lines, Matches, View
from hookd.shell.invocation import Invocation
from hookd.shell.listing import Timer, something_below, terminated
from hookd.shell.options import Parsed, number
from hookd.shell.programs.text import any_of, records
from hookd.shell.regexes import Regex, compile_regex, has_capitals, literal, matchable
from hookd.shell.values import Stream

MAX_TESTED_CHARACTERS = 1 << 18
BINARY_PROBE_CHARACTERS = 512

# The spellings that all searchers share. `Search` goes by these first names.
SHARED_OPTIONS = (
    "e,regexp= f,file= m,max-count= A,after-context= B,before-context= C,context= l,files-with-matches c,count "
    "F,fixed-strings i,ignore-case v,invert-match w,word-regexp x,line-regexp o,only-matching n,line-number "
    "H,with-filename b,byte-offset q,quiet,silent a,text help version,V "
)
WITHOUT_LINES = ("l", "files-without-match", "c", "q")
# Options that leave the output unknown, and those that do so only when lines are printed.
_OPAQUE = ("z", "U", "json", "pre", "encoding")
_DECORATING = ("A", "B", "C", "b", "replace", "vimgrep", "column", "heading", "passthru", *"0123456789")
_USUAL = frozenset("nrREFHe")  # with only these, a pattern says all about the matches
_PLAIN = re.compile(r"""(?:[\w ./:@=,'"-]|\\[./()\[\]-])+""", re.ASCII)

Walk = Callable[[str], list[str] | None]  # the files to search below a folder, spelled as they are printed


def searched(options: Parsed) -> list[str]:
    """The operands, less the one that is the pattern."""
    return options.operands if options.has("e", "f") else options.operands[1:]


def _needed_text(pattern: str) -> str:
    """A word that every match holds. Empty unless the pattern is plain text and dots."""
    return max(re.findall(r"\w+", pattern), key=len, default="") if _PLAIN.fullmatch(pattern) else ""


class Search:
    """`translate` turns a pattern into Perl's syntax. An empty operand is the current folder, printed without `./`."""

    def __init__(self, run: Invocation, options: Parsed, translate: Callable[[str], str | None], walk: Walk) -> None:
        self._run = run
        self._options = options
        self._translate = literal if "F" in options.given else translate
        self._walk = walk
        self.operands = searched(options)
        given = options.values("e") if self.operands is options.operands else options.operands[:1]
        self._patterns = "\n".join(given).split("\n") if given else []
        self._pattern_files = run.inputs(options.values("f"), shown=False) if "f" in options.given else []
        self._lists_files = options.has("l", "files-without-match")
        self.skips_binary = False  # among the files that a walk finds

    def record(self, operands: Sequence[str]) -> None:
        run, options = self._run, self._options
        shown = not options.has(*WITHOUT_LINES)
        streams = run.inputs([operand or "." for operand in operands], Action.SEARCH, shown=shown)
        is_quiet = "q" in options.given
        run.show(streams, None if is_quiet else self._narrow)
        if is_quiet:
            run.print("")
        elif operands == ["-"]:
            run.print(lambda: self._report("(standard input)", streams[0].text(), options.has("H")))
        else:
            run.print(lambda: self._output(list(zip(operands, streams, strict=True))), sweep=run.label)
        # Only a loop's tests decide which branch counts, so only there is the answer worth a read.
        if run.shell.trusts_tests and len(streams) == 1 and not options.has("files-without-match"):
            run.status, run.state.by_data = self._finds_any(streams[0].text()), True

    def _narrow(self, view: View) -> View | None:
        if view == Lines():
            return self._view
        if self._options.has("o", *WITHOUT_LINES):
            return None
        return replace(view, is_filtered=True) if isinstance(view, Matches) else view

    @cached_property
    def _view(self) -> Matches:
        options, patterns = self._options, self._patterns
        translated = self._translated(patterns)
        either = "|".join(filter(None, translated)) if all(translated) and HOLE not in "".join(patterns) else ""
        if options.given.keys() <= _USUAL:
            return Matches(either or None)
        either = "" if options.has("v", "f", "files-without-match") else either
        if either and options.has("x", "w"):
            either = f"^(?:{either})$" if options.has("x") else rf"\b(?:{either})\b"
        left_out = options.values("exclude") + options.values("exclude-dir")
        return Matches(
            either or None,
            "files" if self._lists_files else "counts" if options.has("c") else "lines",
            (*options.values("include"), *options.values("g"), *(f"!{glob}" for glob in left_out)),
            options.value("t"),
            self._ignores_case(patterns),
            options.has("o"),
            number(options.value("B") or options.value("C")) or 0,
            number(options.value("A") or options.value("C")) or 0,
        )

    def _translated(self, patterns: Sequence[str]) -> list[str | None]:
        self._run.shell.budget.before_processing(sum(map(len, patterns)))
        return list(map(self._translate, patterns))

    def _ignores_case(self, patterns: Sequence[str]) -> bool:
        return self._options.has("i") or (self._options.has("smart-case") and not any(map(has_capitals, patterns)))

    @cached_property
    def _regex(self) -> Regex | None:
        options = self._options
        patterns = self._patterns + [line for stream in self._pattern_files for line in records(stream.text())]
        translated = self._translated(patterns)
        if not patterns or None in translated or options.has(*_OPAQUE):
            return None
        either = "|".join(f"(?:{pattern})" for pattern in translated)
        if options.has("x"):
            either = f"^(?:{either})$"
        elif options.has("w"):
            either = rf"(?:^|\W)(?:{either})(?:\W|$)"
        ignore_case = self._ignores_case(patterns)
        return compile_regex(f"(?m){either}", ignore_case=ignore_case, longest=self._run.name.endswith("grep"))

    def _selected(self, text: str) -> Iterable[tuple[int, str]]:
        """Numbered lines. One with a HOLE may be selected, and so is."""
        regex, inverts, budget = self._regex, self._options.has("v"), self._run.shell.budget
        budget.before_processing(len(text))
        if regex is None or not (inverts or HOLE in text or regex.search(matchable(text))):
            return
        for place, line in enumerate(records(text), 1):
            budget.check()
            if HOLE in line or (regex.search(matchable(line)) is None) == inverts:
                yield place, line

    def _finds_any(self, text: str) -> bool | None:
        if HOLE in text or len(text) > MAX_TESTED_CHARACTERS or self._regex is None:
            return None
        return any(self._selected(text))

    def _output(self, inputs: list[tuple[str, Stream]]) -> str:
        run, options = self._run, self._options
        has_folder = any(run.is_folder(operand or ".") for operand, _ in inputs)
        is_named = options.has("H") or (not options.has("h") and (has_folder or len(inputs) > 1))
        timer, reports = Timer(run), []
        for operand, stream in inputs:
            if run.shell.wants_lists() and HOLE not in operand and self._regex:
                report = self._search(operand, stream, is_named, timer)
            else:
                report = None
            reports.append(self._stand_in(operand, is_named) if report is None else report)
        return "".join(reports)

    def _search(self, operand: str, stream: Stream, is_named: bool, timer: Timer) -> str | None:
        if not self._run.is_folder(operand or "."):
            return self._report(operand, stream.text(), is_named)
        files, reports = self._walk(operand), []
        for file in files or ():
            if timer.has_run_out():
                return None
            text = self._run.contents(file).text()
            if text == HOLE and self._cannot_match(file):
                continue
            if not (self.skips_binary and "\0" in text[:BINARY_PROBE_CHARACTERS]):
                reports.append(self._report(file, text, is_named))
        return None if files is None else "".join(reports)

    def _cannot_match(self, file: str) -> bool:
        """A file that is too large to read as text, such as a database, can still be searched for plain words."""
        options, path = self._options, self._run.path(file)
        if options.has("v", "f", "c", "files-without-match") or self._ignores_case(self._patterns) or not path:
            return False
        words = [_needed_text(pattern or "") for pattern in self._translated(self._patterns)]
        return all(words) and all(self._run.files.lacks(path, word.encode()) for word in words)

    def _stand_in(self, operand: str, is_named: bool) -> str:
        if not (self._lists_files or is_named) or self._options.has("json"):
            return f"{HOLE}\n"
        name = something_below(self._run, operand or ".")
        # Even a file that the call names is only perhaps in the list.
        return self._labelled(name if HOLE in name else name + HOLE, None if self._lists_files else HOLE)

    def _labelled(self, name: str, rest: str | None) -> str:
        if rest is None:
            return name + ("\0" if self._options.has("null") else "\n")
        return name + ("\0" if self._options.has("null") else ":") + rest + "\n"

    def _report(self, name: str, text: str, is_named: bool) -> str:
        if self._lists_files:
            return self._labelled(name, None) if self._may_list(text) else ""
        lines = self._lines(text)
        return "".join(self._labelled(name, line) for line in lines) if is_named else terminated(lines)

    def _may_list(self, text: str) -> bool:
        if HOLE in text or self._regex is None:
            return True
        return any(self._selected(text)) != self._options.has("files-without-match")

    def _lines(self, text: str) -> list[str]:
        options, regex = self._options, self._regex
        if regex is None or options.has(*_DECORATING):
            return [HOLE] if options.has("c", "o", "n", *_OPAQUE, *_DECORATING) else any_of(records(text))
        selected = list(self._selected(text))
        if HOLE not in text:
            selected = selected[: number(options.value("m"))]
        if options.has("c", "o") and (HOLE in text or options.has("w")):
            return [HOLE]
        if options.has("c"):
            return [str(len(selected))] if selected or self._run.name != "rg" else []
        if options.has("o"):
            selected = [
                (place, hit[0]) for place, line in selected for hit in regex.finditer(matchable(line)) if hit[0]
            ]
        return [f"{HOLE if HOLE in text else place}:{line}" if options.has("n") else line for place, line in selected]
