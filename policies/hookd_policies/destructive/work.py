"""Unsaved files, stashes and unpushed commits."""

from collections.abc import Iterator, Sequence

from hookd.analysis.unsaved.risks import WorkAtRisk
from hookd.api import HOLE, Action, Call, Decision, Discard, Discarded, Finding, Unknown
from hookd.model.findings import Keep
from hookd.model.text import counted, shorten

SAVE_FILES = "Save it first (`git stash -u`; copy what git ignores), or name each file that should go."
SAVE_LOOSE_FILES = "Move what matters elsewhere first, or name each file that should go."
SAVE_COMMITS = "Push them or keep them on another branch first, or ask the user."
SAVE_STASHES = "Apply it first, or keep it on a branch with `git stash branch`."
COPY_FIRST = "Copy it or move it aside first, or ask the user."
SPELL_OUT = "Check with `git status` and `git log`, then spell out the folder and names in a call of its own."

VERBS: dict[Action | None, str] = {Action.OVERWRITE: "overwrite", Action.DELETE: "delete", Action.MOVE: "delete"}


def lost_work(call: Call) -> Iterator[Finding | Keep]:
    steps: dict[tuple[str, int], list[WorkAtRisk]] = {}
    for risk in call.risks:
        if not risk.is_named:
            steps.setdefault((risk.effect.program, risk.effect.step.group), []).append(risk)
    findings = [finding for risks in steps.values() for finding in _bulk_loss(call, risks)]
    yield from findings
    asked_about = {path for finding in findings for path in finding.paths}
    for risk in call.risks:
        yield from _needed_copies(call, risk, asked_about)


def _needed_copies(call: Call, risk: WorkAtRisk, asked_about: set[str]) -> Iterator[Finding | Keep]:
    """What is not asked about passes only if the journal has a copy."""
    files = [file for file in risk.exposed if file not in asked_about and call.covers(file)]
    if risk.is_cut_short and risk.target not in asked_about and call.covers(risk.target):
        problem = f"{_cause(risk, call)} more unsaved files in {call.show(risk.target)} than hookd can check"
        yield Finding(risk.target, problem, "Take a smaller folder at a time.", Decision.ASK)
    elif files:
        cause = _cause(risk, call)
        for file in files:
            call.host.budget.check()
            problem = f"{cause} {call.show(file)}, and no copy of it could be kept"
            yield Keep(file, Finding(file, problem, COPY_FIRST, Decision.ASK))


def _bulk_loss(call: Call, risks: Sequence[WorkAtRisk]) -> Iterator[Finding]:
    """One finding for all that a step would lose without naming it."""
    files = list(dict.fromkeys(file for risk in risks for file in risk.lost if call.covers(file)))
    governed = [risk for risk in risks if call.covers(call.host.cwd if HOLE in risk.target else risk.target)]
    commits = list(dict.fromkeys(commit for risk in governed for commit in risk.commits))
    stashes = list(dict.fromkeys(stash for risk in governed for stash in risk.stashes))
    is_certain = all(risk.is_certain for risk in governed)
    paths = list(dict.fromkeys((*(risk.target for risk in risks if HOLE not in risk.target), *files)))

    losses, remedy = [], SPELL_OUT
    if stashes:
        losses.append(f"{counted(len(stashes), 'stash', 'stashes')} ({shorten(stashes[0], 40)})")
        remedy = SAVE_STASHES
    if commits:
        losses.append(f"{counted(len(commits), 'unpushed commit')} ({shorten(commits[0], 40)})")
        remedy = SAVE_COMMITS
    if files:
        is_in_git = call.host.checkout_of(files[0]) is not None
        losses.append(f"{'unsaved work in' if is_in_git else 'the only copy of'} {call.show_some(files)}")
        remedy = SAVE_FILES if is_in_git else SAVE_LOOSE_FILES
    if losses:
        culprit = next(risk for risk in risks if risk.lost or risk.commits or risk.stashes)
        problem = f"{_cause(culprit, call)} {', and '.join(reversed(losses))}"
    elif not is_certain:
        problem = f"git cannot tell what `{call.quote(risks[0].effect.source)}` would discard"
    else:
        return
    yield Finding(paths[0] if paths else None, problem, remedy, Decision.ASK, certain=is_certain, also=tuple(paths[1:]))


def _cause(risk: WorkAtRisk, call: Call) -> str:
    """The start of a message, such as "`rm` would delete"."""
    effect = risk.effect
    if isinstance(effect, Discard):
        verb = "delete" if effect.what in (Discarded.UNTRACKED, Discarded.WORKTREE) else "discard"
    elif "/.git/" in risk.target:
        verb = "break a repository that holds"
    else:
        verb = VERBS.get(effect.action, "change")
    mood = "would" if risk.is_certain and not isinstance(effect, Unknown) else "may"
    cause = call.quote(effect.source, 50) if isinstance(effect, Discard) else shorten(effect.program, 50)
    return f"`{cause}` {mood} {verb}"
