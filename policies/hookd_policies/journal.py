"""Record what each call changes, for `hookd changes`, `diff` and `undo`, and say when work was lost.

When a call deletes, empties or reverts unsaved work that it did not name and that its session did not make, you and
the model are told at once, with the call's ID. So you are when it deletes a repository with unpushed commits. If the
journal had no copy of a file, the message says that the loss is final.

Unsaved means that git does not hold the content, so a commit, a stash or a move loses nothing. Nothing is said about
generated files, ignored files in folders such as `tmp`, a formatter that restores the committed text, or a sweep that
you were asked about.

The journal's keys belong in the user settings. These are the defaults:

    [journal]
    max-mb = 1024        # the copies of all projects
    max-days = 14        # how long a call can be undone
    max-file-mb = 32     # a larger file is held only by git, or as a reflink
    max-links-mb = 1024  # git's objects that only the journal still links to
    watch = true         # false scans around each call, as where there is no inotify
    exclude = []         # paths to leave out of the record

`action = "off"` leaves out every path. Guarded files are recorded all the same, and a file that a call is predicted
to destroy is still copied first.
"""

from collections.abc import Iterator, Sequence

from hookd.api import Audience, Call, Decision, Finding, Moment, policy
from hookd.config.journal import JournalSettings
from hookd.model.observed import LostWork
from hookd.model.text import counted, some_of

CAN_BE_UNDONE = "Tell the user, who can put it back. Do not write it again from memory."
IS_FINAL = "The journal had no copy, so this loss is final. Tell the user."


@policy("journal", at=Moment.CHANGE_SEEN, default=True)
def lost_work(call: Call, settings: JournalSettings) -> Iterator[Finding]:
    groups: dict[tuple[str, bool, bool], list[LostWork]] = {}
    for loss in call.observation.losses:
        if call.covers(loss.path):
            groups.setdefault((loss.call_id, loss.is_held, bool(loss.commits)), []).append(loss)
    for losses in groups.values():
        first, paths = losses[0], [loss.path for loss in losses]
        verbs = some_of(list(dict.fromkeys(loss.fate for loss in losses)))
        what = _repositories(losses, call) if first.commits else f"unsaved work in {call.show_some(paths)}"
        if first.in_background:
            problem = f"something {verbs} {what} while {first.culprit} ran in the background (call {first.call_id})"
        else:
            problem = f"{first.culprit} {verbs} {what} (call {first.call_id})"
        remedy = CAN_BE_UNDONE if first.is_held else IS_FINAL
        yield Finding(paths[0], problem, remedy, Decision.WARN, audience=Audience.BOTH, also=tuple(paths[1:]))


def _repositories(losses: Sequence[LostWork], call: Call) -> str:
    commits = counted(sum(loss.commits for loss in losses), "unpushed commit")
    return f"{call.show_some([loss.path for loss in losses])}, with {commits}"
