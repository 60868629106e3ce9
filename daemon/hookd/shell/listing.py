"""The walks behind generated file lists. Each gives up after about a second."""

from collections.abc import Callable, Iterable, Sequence
from time import monotonic

from hookd.host.budget import Budget
from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.model.paths import child, is_within, parent, relative, upwards
from hookd.shell.globs import matcher
from hookd.shell.recorder import Recorder

MAX_SECONDS = 1.0

# Given a real path and whether it is a folder: take it, leave it, or None to go by the ignore files.
Choice = Callable[[str, bool], bool | None]


class Timer:
    def __init__(self, run: Recorder) -> None:
        self._budget = run.shell.budget
        self._end = monotonic() + MAX_SECONDS

    def has_run_out(self) -> bool:
        self._budget.check()
        return monotonic() > self._end


class Rule:
    """A line in gitignore syntax. It matches an entry itself, never by a folder above it: a walk asks at each level."""

    def __init__(self, line: str, *, ignore_case: bool = False) -> None:
        self.is_negated = line.startswith("!")
        pattern = line.removeprefix("!").rstrip("/")
        self._folders_only = line.endswith("/")
        self._is_anchored = "/" in pattern
        *folders, name = pattern.lstrip("/").split("/")
        segments = [*folders, "**", "*"] if name == "**" else [*folders, name]
        self._folders = [None if part == "**" else matcher(part, ignore_case=ignore_case) for part in segments[:-1]]
        self._name = matcher(segments[-1], ignore_case=ignore_case)

    def matches(self, names: Sequence[str], is_folder: bool) -> bool:
        if not self._name(names[-1]) or (self._folders_only and not is_folder):
            return False
        if not self._is_anchored:
            return True
        depth, reached = len(names) - 1, [0]
        for test in self._folders:
            if test:
                reached = [index + 1 for index in reached if index < depth and test(names[index])]
            elif reached:
                reached = list(range(reached[0], depth + 1))
        return depth in reached


def parse_rules(text: str, budget: Budget) -> list[Rule]:
    """The rules of an ignore file."""
    rules = []
    for line in text.splitlines():
        budget.check()
        if line.strip() and not line.startswith("#"):
            rules.append(Rule(line.rstrip()))
    return rules


def last_match(rules: Sequence[Rule], path: str, is_folder: bool) -> Rule | None:
    """The rule that decides about a relative path."""
    names = path.split("/")
    return next((rule for rule in reversed(rules) if rule.matches(names, is_folder)), None)


def project_files(
    run: Recorder, folder: str, *, ignore_names: Sequence[str] = (".gitignore",), hidden: bool = False
) -> list[str] | None:
    """The real paths of the regular files below a folder that no ignore file names. None if that cannot be known."""
    entries = project_entries(run, folder, ignore_names=ignore_names, hidden=hidden, choose=outside_git)
    return None if entries is None else [path for path, kind in entries if kind is Kind.FILE]


def project_entries(
    run: Recorder, folder: str, *, ignore_names: Sequence[str] = (), hidden: bool = True, choose: Choice | None = None
) -> list[tuple[str, Kind]] | None:
    """Entries of every kind, each folder just before its content. Symlinks are not followed."""
    start = run.path(folder)
    if start is None:
        return None
    timer, found = Timer(run), []
    pending = [(start, Kind.FOLDER, _inherited(run, start, ignore_names))]
    while pending:
        current, kind, layers = pending.pop()
        found.append((current, kind))
        if kind is not Kind.FOLDER:
            continue
        entries = run.files.entries(current)
        layers = _layers(run, current, [name for name in ignore_names if name in entries]) + layers
        for name, kind in reversed(entries.items()):
            if timer.has_run_out():
                return None
            path, is_folder = child(current, name), kind is Kind.FOLDER
            is_taken = choose(path, is_folder) if choose else None
            if is_taken is None:
                rules = (last_match(rules, relative(path, base), is_folder) for base, rules in layers)
                rule = next(filter(None, rules), None)
                is_taken = rule.is_negated if rule else hidden or name[0] != "."
            if is_taken:
                pending.append((path, kind, layers))
    return found[1:]


def joined(folder: str, name: str) -> str:
    """A path as programs print it: below the folder as the command spells that."""
    return folder + name if not folder or folder.endswith("/") else f"{folder}/{name}"


def something_below(run: Recorder, spelled: str, ending: str = "") -> str:
    """What stands for a list that is not worked out."""
    is_file = run.kind(spelled) is Kind.FILE
    return spelled if is_file or spelled.endswith(HOLE) else joined(spelled, HOLE + ending)


def terminated(items: Iterable[str], end: str = "\n") -> str:
    return "".join(item + end for item in items)


def outside_git(path: str, _is_folder: bool) -> bool | None:
    return False if path.endswith("/.git") else None


def _inherited(run: Recorder, start: str, ignore_names: Sequence[str]) -> list[tuple[str, list[Rule]]]:
    """The ignore files above a folder and inside its checkout, nearest first."""
    checkout = run.shell.host.checkout_of(start) if ignore_names else None
    if checkout is None:
        return []
    above = [folder for folder in upwards(parent(start)) if is_within(folder, checkout)]
    layers = [layer for folder in above for layer in _layers(run, folder, ignore_names)]
    return layers + _layers(run, checkout, [".git/info/exclude"] if ".gitignore" in ignore_names else [])


def _layers(run: Recorder, folder: str, names: Sequence[str]) -> list[tuple[str, list[Rule]]]:
    """A later name outranks an earlier one."""
    texts = [run.files.read_text(child(folder, name)) for name in reversed(names)]
    return [(folder, parse_rules(text, run.shell.budget)) for text in texts if text]
