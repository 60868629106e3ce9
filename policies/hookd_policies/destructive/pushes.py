"""Pushes that rewrite or delete the branch which everybody builds on."""

from collections.abc import Iterator

from hookd.analysis.losses import default_branches, loss_of
from hookd.api import Call, Decision, Discarded, Finding


def forced_pushes(call: Call) -> Iterator[Finding]:
    for push in call.discards:
        if push.what is not Discarded.REMOTE_BRANCHES:
            continue
        loss = loss_of(call.host, push)
        verb = "delete" if push.revision is None else "overwrite"
        if loss is None:
            problem = f"`{call.quote(push.source)}` may {verb} the default branch"
            yield Finding(None, problem, "Spell out the branch.", Decision.ASK, certain=False)
        elif hit := default_branches(call.host, push).intersection(loss.remote_branches):
            problem = f"`git push` would {verb} {min(hit)} on the remote, with any commits that others have pushed"
            yield Finding(None, problem, "Push to another branch, or undo commits with `git revert`.", Decision.ASK)
