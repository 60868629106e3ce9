"""Secrets that a command would put into git's index, and so into a commit."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from hookd.api import Decision, Finding
from hookd.model.effects import HOLE, Bookkeeping, GitOperation, GitStep
from hookd_policies.secrets.flow import Flow
from hookd_policies.secrets.folders import paths_named

REMEDY = "Add the file to .gitignore, and commit a template without the values."

_EXCLUDING = (":!", ":^", ":(exclude)")


def staged_secrets(flow: Flow) -> Iterator[Finding]:
    for step in flow.call.effects:
        if not (isinstance(step, GitStep) and step.operation.kind is Bookkeeping.STAGE):
            continue
        for path in _candidates(step.operation, flow):
            origin = next(flow.origins([path]), None)
            if origin and _is_newly_taken(path, step.operation, flow):
                problem = f"`{flow.call.quote(step.source)}` would stage {origin.name} for a commit"
                yield Finding(path, problem, REMEDY, Decision.ASK)
                break


def _candidates(operation: GitOperation, flow: Flow) -> Iterator[str]:
    """The files that the pathspecs name, and those below or matching them that may be secret."""
    place, pathspecs = operation.place, operation.selection.pathspecs
    if HOLE in place.checkout or not operation.selection.untracked:
        return
    excluded = [spec.removeprefix(mark) for spec in pathspecs for mark in _EXCLUDING if spec.startswith(mark)]
    included = [place.checkout if spec == ":/" else spec for spec in pathspecs if not spec.startswith(_EXCLUDING)]
    left_out = list(paths_named(excluded, place.folder, flow.call))
    for named in paths_named(included or [place.checkout], place.folder, flow.call):
        if "*" in named:
            paths = [path for path in flow.members(place.folder) if fnmatchcase(path, named)]
        else:
            paths = [named, *flow.members(named)]
        yield from (path for path in paths if not any(fnmatchcase(f"{path}/", f"{out}/*") for out in left_out))


def _is_newly_taken(path: str, operation: GitOperation, flow: Flow) -> bool:
    """A file that git tracks already was committed on purpose, or at least before this call."""
    call, checkout = flow.call, operation.place.checkout
    if not path.startswith(f"{checkout}/") or call.host.git.ask(checkout, "ls-files", "--", path):
        return False
    if operation.selection.ignored:
        return True
    rewrites_rules = any(
        change.path.endswith("/.gitignore") and _names(change.content, path) for change in call.changes
    )
    return not rewrites_rules and not call.host.git.ask(checkout, "check-ignore", "--", path)


def _names(rules: str | None, path: str) -> bool:
    """Whether ignore rules that the same command writes cover the file."""
    return any(fnmatchcase(f"{path}/", f"*/{rule.strip('/')}/*") for rule in (rules or "").split())
