"""Keep sessions that share a checkout off each other's work, and offer to remove a worktree that is done.

    [worktree]

A session that starts in a main checkout where another is at work gets a notice; one that starts in a worktree does
not. A session counts until it ends, or has sent no event for ten minutes.

A call gets `ask` if it would stash, revert, delete or commit a file in which another live session has uncommitted
changes. The message names that session. So `git commit -a` is asked about, and `git commit mine.py` is not. The
[journal](undo.md) says whose a change is. One that overlapping calls of both sessions share counts as the caller's.

At Stop, the user is offered once the command that removes a worktree whose commits are all in the default branch,
squashed or not. A worktree with uncommitted work, with no commit of its own or with another session in it gets no
offer. hookd fetches nothing and removes nothing.

- `action`: `deny` refuses such a call, and sends the agent back once to make the offer itself. Default: the call gets
  `ask`, and the offer is shown to the user.
"""

import shlex
from collections.abc import Iterator

from hookd.api import Audience, Call, Decision, Finding, Moment, Remember, Settings, policy
from hookd.host.checkouts import merged_into, standing_of
from hookd.model.text import counted
from hookd_policies.worktree.others_work import others_work


class WorktreeSettings(Settings, frozen=True):
    def summary(self) -> None:
        return None


@policy("worktree", at=Moment.SESSION_START)
def shared_checkout(call: Call, settings: WorktreeSettings) -> Iterator[Finding]:
    checkout = call.host.checkout_of(call.host.cwd)
    if checkout is None or call.host.main_checkout(checkout) != checkout or call.event.compacted:
        return
    if call.applies_here and (others := _sessions_in(checkout, call)):
        problem = f"this checkout is in use by {counted(others, 'other live session')}"
        remedy = "Work in a worktree of your own, or leave alone the changes that you did not make."
        yield Finding(None, problem, remedy, Decision.WARN, audience=Audience.BOTH, once=True)


@policy("worktree")
def keep_off_others_work(call: Call, settings: WorktreeSettings) -> Iterator[Finding]:
    return others_work(call)


@policy("worktree", at=Moment.FINISH)
def offer_to_clean_up(call: Call, settings: WorktreeSettings) -> Iterator[Finding | Remember]:
    host, checkout = call.host, call.host.checkout_of(call.host.cwd)
    if call.event.name != "Stop" or checkout is None or not call.applies_here:
        return
    main = host.main_checkout(checkout)
    offered = call.note(checkout)
    if main == checkout or call.remembers(offered) or _sessions_in(checkout, call):
        return
    default_branch = merged_into(host, checkout)
    standing = standing_of(host, checkout) if default_branch else None
    if standing and standing.is_clean:
        problem = f"this worktree is clean and merged into {default_branch}"
        remedy = (
            f"`{shlex.join(('git', '-C', main, 'worktree', 'remove', checkout))}` removes it, with any ignored files."
        )
        yield offered
        if settings.action == "deny":
            yield Finding(None, problem, f"{remedy} Offer that to the user, and do not run it unasked.")
        else:
            yield Finding(None, problem, remedy, Decision.WARN)


def _sessions_in(checkout: str, call: Call) -> int:
    folders = (call.host.files.resolve(other.folder) for other in call.others if other.folder)
    return sum(call.host.checkout_of(folder) == checkout for folder in folders)
