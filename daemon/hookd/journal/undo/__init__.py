"""`hookd undo`. The command plans and writes, and the daemon records that as a call, which can be undone in turn.

timelines    each path's selected changes, in order
rewinding    what one path would hold without them
planning     the steps for all paths, which have to add up to a tree
restoring    carries the steps out
intent       lets a run that was killed be finished; `drafts` names its temporary files
checkouts    the git folders of worktrees and submodules that came back
own_call     the daemon's part
automatic    an undo that the daemon makes by itself, for `restore = true`
"""
