"""Hard links to each repository's files, so that its commits outlast `rm -rf .git` and clean files need no copy.

mirrors      all of one project's, and what the rest of the journal calls
mirror       one repository's: which repository it is, and keeping up with it
git_folder   what git keeps where
objects      links to objects, which accumulate
metadata     refs, config, index and the like, which follow the latest state
unpushed     copies of what no remote has, where linking fails
reader       asks git for blobs
restoring    puts a deleted repository back
worktrees    puts a removed worktree's git folder back
pruning      what the links cost, and which go first
    trash        removes them in the background
"""

from hookd.journal.mirrors.mirrors import Mirrors
from hookd.journal.mirrors.pruning import Usage
from hookd.journal.mirrors.restoring import CannotRestore

__all__ = ["CannotRestore", "Mirrors", "Usage"]
