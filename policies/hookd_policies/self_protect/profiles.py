"""Profiles and the user settings may be tightened, but loosening one is a person's decision."""

from collections.abc import Iterator

from hookd.api import HOLE, Action, Audience, Call, Decision, Finding, TreeChange, TreeOperation, Unknown
from hookd.config.earlier import settings_before
from hookd.host.trees import changed_paths
from hookd.model.effects import REMOVALS
from hookd.model.findings import Approve, Hold
from hookd.model.paths import is_within, name_of, parent
from hookd.model.places import LOCAL_PROFILE_NAME, PROFILE_NAMES
from hookd.model.text import some_of
from hookd_policies.self_protect.approvals import approved_by_a_yes
from hookd_policies.self_protect.loosening import loosened_by, loosened_since, text_in_force

from .reach import REACHES_BELOW, changes_reaching, is_harmless, is_throwaway, may_reach, reaches

ONLY_TIGHTEN = "Loosening hookd's rules is the user's decision. An edit that only tightens them passes."
# Git operations that remove the user's own version of a file. The others bring a version from the repository.
_SET_ASIDE = frozenset({TreeOperation.CLEAN, TreeOperation.STASH})


def before(call: Call) -> Iterator[Finding]:
    changes = [change for change in call.changes if may_reach(change, ".toml")]
    unknowns = [u for u in call.unknowns if any(path.endswith(".toml") for path in (u.target or "", *u.paths))]
    if not changes and not unknowns:
        return
    named = (path for change in changes for path in (change.path, change.alias) if path)
    paths = [call.host.places.user_settings, *(layer.path for layer in call.layers)]
    paths += (path for path in named if name_of(path) in PROFILE_NAMES)
    locked = (change.path for change in changes if change.action is Action.CHANGE_MODE)
    paths += (f"{folder}/{name}" for folder in locked for name in PROFILE_NAMES)
    for path in filter(call.covers, dict.fromkeys(paths)):
        if problem := _problem(path, call):
            yield Finding(path, problem, ONLY_TIGHTEN, Decision.ASK)
    for unknown in unknowns:
        for path in filter(call.covers, _suspected(unknown, paths, call)):
            yield Finding(path, call.describe(unknown, [path]), ONLY_TIGHTEN, Decision.ASK, certain=False)


def _problem(path: str, call: Call) -> str | None:
    real, exists = call.host.files.resolve(path), call.host.files.exists(path)
    own = changes_reaching((path, real), ".toml", call)
    if not exists and all(change.action in REACHES_BELOW for change in own):
        return None
    own = [change for change in own if not is_harmless(change, parent(path), call)]
    if not own:
        return None
    last = own[-1]
    spelling = path if any(reaches(change, path) for change in own) else real
    if lock := next((change for change in own if change.action is Action.CHANGE_MODE), None):
        return f"{call.describe(lock, [path])}, and hookd may be unable to read it"
    if last.action in REMOVALS:
        return f"{call.describe(last, [path])}, which holds hookd's rules" if exists else None
    text = call.results.text(spelling)
    if text is None and last.sweep:
        return None  # the call only sweeps over the file, and a loosening would be held afterwards
    if text is None:
        return f"{call.describe(last, [path])}, and the rules that result cannot be worked out"
    ways = loosened_by(text, path, call.layers, call.host)
    return f"{call.describe(last, [path])} and loosen it: {some_of(ways)}" if ways else None


def _suspected(unknown: Unknown, paths: list[str], call: Call) -> Iterator[str]:
    reals = set(map(call.host.files.resolve, paths))
    yield from (path for path in unknown.paths if path in reals or name_of(path) in PROFILE_NAMES)
    if target := unknown.target:
        user_settings = call.host.places.user_settings
        if name_of(target) in PROFILE_NAMES:
            yield target if target[0] != HOLE else f"{call.host.cwd}/{target}"
        elif target.endswith(f"{HOLE}/hookd/{name_of(user_settings)}"):
            yield user_settings


def cleaned(change: TreeChange, call: Call) -> Iterator[Finding]:
    """Ask before `git clean` deletes a profile that was never committed."""
    if change.operation is TreeOperation.CLEAN:
        for path in changed_paths(call.host, change) or ():
            if name_of(path) in PROFILE_NAMES and call.covers(path):
                problem = f"`{change.program}` would delete {call.show(path)}, which holds hookd's rules"
                yield Finding(path, problem, f"Keep it with `-e {name_of(path)}`.", Decision.ASK)


def afterwards(call: Call) -> Iterator[Finding | Hold | Approve]:
    observation = call.observation
    approvals = {approval.path: approval for approval in approved_by_a_yes(call)}
    yield from approvals.values()
    for path, earlier in settings_before(observation.changes, call.host).items():
        if path in approvals:
            continue
        text = text_in_force(earlier, path, call.host)
        ways = loosened_since(text, path, call.host)
        if not ways or not call.covers(path) or _was_removed_with_project(path, call) or _was_checked_out(path, call):
            continue
        changes = [c for c in observation.changes if c.path in (path, call.host.files.resolve(path))]
        was_approved = any((call.rule.policy.name, path) in candidate.excused for candidate in observation.calls)
        yield Hold(path, text)
        yield Finding(
            path,
            f"{call.blame(changes)} ({some_of(ways)})",
            "Its rules stay in force as they were until the user accepts the change. Tell the user.",
            Decision.WARN if was_approved else Decision.DENY,
            audience=Audience.BOTH,
        )
        remedy = "Run `hookd trust` in that folder to accept the change, or put the file back."
        yield Finding(path, f"{call.show(path)} is held", remedy, Decision.WARN, audience=Audience.USER)


def _was_removed_with_project(path: str, call: Call) -> bool:
    """Whether the profile went with a whole worktree or a throwaway project.

    A removal that was predicted and passed without a question must have been one of those.
    """
    folder = parent(path)
    if call.host.files.exists(folder) or path == call.host.places.user_settings:
        return False
    checkout = call.host.checkout_of(folder)
    was_expendable = call.was_created(folder) if checkout else is_throwaway(folder, call)
    if was_expendable:
        return True
    for candidate in call.observation.calls:
        if TreeOperation.REMOVE_WORKTREE in candidate.tree_operations:
            return True
        was_predicted = any(is_within(folder, gone) for gone in candidate.predicted)
        if was_predicted and (call.rule.policy.name, path) not in candidate.excused:
            return True
    return False


def _was_checked_out(path: str, call: Call) -> bool:
    if name_of(path) == LOCAL_PROFILE_NAME:  # git has no version of it to bring
        return False
    checkout = call.host.checkout_of(parent(path))
    if not checkout or all(candidate.tree_operations <= _SET_ASIDE for candidate in call.observation.calls):
        return False
    options = ("--porcelain", "--ignored", "--untracked-files=all")
    return call.host.git.names(checkout, "status", *options, "--", f":(literal){path}") == []
