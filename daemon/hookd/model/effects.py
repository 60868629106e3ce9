"""What a tool call would do, in the same terms for every tool.

Paths are absolute, with symlinks, `..` and letter case resolved. What cannot be worked out is an `Unknown`.
"""

import glob
from collections.abc import Iterable
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from hookd.model.hunks import Diff
from hookd.model.views import View

# Stands for text that cannot be known before the call runs. U+FFFF is reserved for a program's own use.
HOLE = "\uffff"


class Action(StrEnum):
    READ = "read"
    SEARCH = "search"
    LIST = "list"
    CREATE = "create"
    OVERWRITE = "overwrite"
    APPEND = "append"
    EDIT = "edit"
    DELETE = "delete"
    MOVE = "move"
    CHANGE_MODE = "change-mode"


LOOKS = frozenset({Action.READ, Action.SEARCH, Action.LIST})
WRITES = frozenset({Action.CREATE, Action.OVERWRITE, Action.APPEND, Action.EDIT})
REMOVALS = frozenset({Action.DELETE, Action.MOVE})


class Replacement(Struct, frozen=True):
    old: str
    new: str
    everywhere: bool = False


class Step(Struct, frozen=True, gc=False):
    """A simple command or a redirection. A wrapper and what it wraps are one step, and so are a loop's rounds of it."""

    id: int
    group: int  # shared by steps that repeat each other word for word, which get one finding between them
    within: tuple[int, ...] = ()  # the ids of the steps whose words hold it, as a substitution or a redirection
    callers: tuple[int, ...] = ()  # the ids of the steps whose script, task or function holds it


WHOLE_CALL = Step(0, 0)


class Cause(StrEnum):
    TOOL = "tool"  # any tool but the shell
    SHELL = "shell"  # the shell itself, as with code that does not parse
    INPUT_REDIRECTION = "input-redirection"  # of standard input
    OUTPUT_REDIRECTION = "output-redirection"
    GIT = "git"
    GIT_APPLY = "git-apply"  # unlike git's other commands, it writes text that the repository does not hold
    TRASH = "trash"  # what it deletes can be brought back
    FORMATTER = "formatter"  # or fixer, on files that the call chose
    TASK_FORMATTER = "task-formatter"  # the same, on files that the project's own task or package script chose
    PROGRAM = "program"  # any other

    @property
    def is_git(self) -> bool:
        return self in (Cause.GIT, Cause.GIT_APPLY)


class BaseEffect(Struct, tag_field="effect", omit_defaults=True, gc=False):
    step: Step
    cause: Cause
    program_name: str  # "sed" for `gsed -i`; empty where no program is the cause
    program: str  # for display: what a message calls the cause, such as a tool's name, "sed -i" or ">>"
    source: str  # for display: the words of the step
    certain: bool  # False behind a condition, or when a program may leave the file alone
    scripts: tuple[str, ...]  # the script files that it happens inside, outermost first


class FileEffect(BaseEffect, tag="file"):
    action: Action
    path: str
    subtree: bool = False  # everything below `path` as well
    alias: str | None = None  # the path as the call spells it, when a symlink leads from there to `path`
    sweep: str | None = None  # the glob, folder or list that chose `path`; None when the call names it
    spelled_out: bool = False  # a command gives `path` in full and literally, so no `cd` or variable decides it
    shown: bool = False  # the model sees lines of the file
    content: str | None = None  # the new text, or for an append the added text
    by_append: bool = False  # an append creates the file
    replacements: tuple[Replacement, ...] = ()
    diff: Diff | None = None
    origin: str | None = None  # the file on disk whose content it gets
    destination: str | None = None
    view: View | None = None  # for a look that is made for the model, and not to feed some other work
    producers: tuple[str, ...] = ()  # the programs whose output is written

    @property
    def changes(self) -> bool:
        return self.action not in LOOKS

    def without_text(self) -> Self:
        return replace(self, content=None, replacements=(), diff=None)


class Fetch(BaseEffect, tag="fetch"):
    url: str


class Pipes(Struct, frozen=True, omit_defaults=True, gc=False):
    """How data reaches a program and leaves it. A pipe is any stream, and 0 is none or the terminal.

    A pipe's id is that of the step that first writes to it, or of the redirection that opens it.
    """

    input: int = 0
    output: int = 0
    words: tuple[tuple[str, int], ...] = ()  # each word that holds a pipe's text, by a substitution or a variable
    here: tuple[int, ...] = ()  # the pipes whose text is in its here-document


class GitPlace(Struct, frozen=True, omit_defaults=True):
    """Where git runs. Both paths are a HOLE when that is not known."""

    checkout: str
    folder: str  # what pathspecs are relative to
    git_folder: str | None = None  # set when the command pairs the checkout with a repository of its own choosing


class GitCall(Struct, frozen=True):
    """A git subcommand with its aliases expanded, and what the command has set up for it."""

    name: str
    args: tuple[str, ...]
    place: GitPlace | None  # None outside a repository
    branches: tuple[str, ...]  # each that may be checked out by then; an empty name is a detached HEAD
    configured: tuple[tuple[str, str], ...]  # the settings that earlier steps have stored
    overrides: tuple[tuple[str, str], ...]  # the settings for this run alone, from `-c` and the environment
    hook_variables: tuple[tuple[str, str], ...]  # those of its environment that a hook manager reads


class Run(BaseEffect, tag="run"):
    """One program, after expansion. A wrapper and what it wraps are a `Run` each."""

    arguments: tuple[str, ...]
    folder: str
    input: str | None = None
    fed_by: tuple[str, ...] = ()  # the programs whose output it reads
    shown: bool = False  # its output goes straight to the model
    in_background: bool = False
    variables: tuple[tuple[str, str], ...] = ()  # those of its environment that its model knows to matter
    machine: str = ""  # the container or other machine that it runs on, such as "the host db1"
    pipes: Pipes = Pipes()
    git: GitCall | None = None  # for a git subcommand that runs hooks or changes settings
    reads_terminal: bool = False  # its input is the call's own, directly or through a filter


class Unknown(BaseEffect, tag="unknown"):
    reason: str
    paths: tuple[str, ...] = ()  # what an unknown program is given
    target: str | None = None  # the path of a change, with a HOLE for each part that is not known
    action: Action | None = None  # what would happen to `target`
    subtree: bool = False
    replaced: tuple[str, ...] = ()  # those of `paths` that a tool, to go by its name, deletes or rewrites


def matching(target: str, paths: Iterable[str], *, subtree: bool) -> list[str]:
    """Those of `paths` that an unknown's `target` may stand for, or with `subtree` hold."""
    pattern = glob.escape(target).replace(HOLE, "*")
    return [path for path in paths if fnmatchcase(path, pattern) or (subtree and fnmatchcase(path, f"{pattern}/*"))]


class Selection(Struct, frozen=True, omit_defaults=True):
    """The files that a git command takes."""

    pathspecs: tuple[str, ...] = ()  # none: the whole checkout
    tracked: bool = True
    untracked: bool = False
    ignored: bool = False
    folders: bool = True  # also from folders that hold no tracked file
    repositories: bool = False  # also repositories nested in the checkout
    excludes: tuple[str, ...] = ()  # more ignore rules


class Bookkeeping(StrEnum):
    STAGE = "stage"
    UNSTAGE = "unstage"
    COMMIT = "commit"  # what is staged, or with pathspecs those files only
    STASH = "stash"
    STASH_STAGED = "stash-staged"
    APPLY_STASH = "apply-stash"
    DROP_STASH = "drop-stash"  # with no name, all of them
    SWITCH = "switch"  # with no name, to no branch
    HOLD = "hold"  # a new branch or tag, a merge or a push keeps the named revisions
    PREPARE_MERGE = "prepare-merge"  # the next commit keeps the changes of the named revisions
    DROP_BRANCH = "drop-branch"
    REWRITE = "rewrite"  # HEAD or the index changes in some other way


class GitOperation(Struct, frozen=True, omit_defaults=True):
    kind: Bookkeeping
    place: GitPlace
    names: tuple[str, ...] = ()
    selection: Selection = Selection()


class GitStep(BaseEffect, tag="git-step"):
    """Git moves work between the files, the index, stashes and commits. That decides what a later part can lose."""

    operation: GitOperation


class TreeOperation(StrEnum):
    SWITCH = "switch"
    RESET = "reset"  # the files become those of a revision, or with none those of the index
    OVERLAY = "overlay"  # the same, but files that the revision lacks stay
    MERGE = "merge"
    REBASE = "rebase"  # the revisions are the upstream, the new base and the branch
    PICK = "pick"  # or revert
    STASH = "stash"
    APPLY_STASH = "apply-stash"
    CLEAN = "clean"
    REMOVE_WORKTREE = "remove-worktree"
    OTHER = "other"


class TreeChange(BaseEffect, tag="tree-change"):
    """Git rewrites a checkout as a whole. `hookd.host.trees.changed_paths` says which files."""

    operation: TreeOperation
    place: GitPlace
    revisions: tuple[str, ...] = ()
    selection: Selection = Selection()


class Discarded(StrEnum):
    UNSTAGED = "unstaged"  # changes to tracked files; the index stays
    UNCOMMITTED = "uncommitted"  # the staged ones too
    OVERLAID = "overlaid"  # the same, but only in files that the revision has
    MERGE = "merge"  # an aborted one: conflicted and staged files
    REBASE = "rebase"  # an aborted one: all changes to tracked files
    UNTRACKED = "untracked"
    WORKTREE = "worktree"
    STASHES = "stashes"
    BRANCHES = "branches"
    REFLOG = "reflog"
    HISTORY = "history"  # every commit is rewritten, and the old ones are not kept
    UNREACHABLE = "unreachable"  # objects that no ref or reflog holds
    REMOTE_BRANCHES = "remote-branches"


class Discard(BaseEffect, tag="discard"):
    """Git throws something away. `hookd.analysis.losses.loss_of` says what that would cost."""

    what: Discarded
    place: GitPlace
    selection: Selection = Selection()
    named: tuple[str, ...] = ()  # the files that the call names literally; any other is swept
    names: tuple[str, ...] = ()  # stashes or branches: none is all stashes, or what a bare push takes; may hold a `*`
    revision: str | None = None  # what takes their place; None when they are deleted
    remote: str | None = None
    leased: bool = False  # --force-with-lease
    earlier: tuple[GitOperation, ...] = ()


class RemoteEffect(BaseEffect, tag="remote"):
    """What happens to a path, or what git discards, in a container or on another machine."""

    machine: str
    action: Action | None = None
    path: str = ""  # as that machine spells it, with a HOLE for each part that is not known
    subtree: bool = False
    shown: bool = False
    discarded: Discarded | None = None
    names: tuple[str, ...] = ()  # as in a `Discard`


Effect = FileEffect | Fetch | Run | Unknown | GitStep | TreeChange | Discard | RemoteEffect
