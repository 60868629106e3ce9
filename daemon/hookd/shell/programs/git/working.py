"""Staging, committing, stashing, and removing or moving working files."""

from hookd.host.repository import CannotTell
from hookd.model.effects import HOLE, Action, Bookkeeping, Discarded, Selection, TreeOperation
from hookd.model.paths import name_of
from hookd.shell.options import Options
from hookd.shell.programs.git.command import PATHSPEC_FILE, GitCommand, is_excluding, select, subcommand
from hookd.shell.programs.git.rewriting import apply_changes, change_matches, change_paths, change_tree
from hookd.shell.values import sweep_of, swept

ADD = Options(
    "A,all u,update f,force n,dry-run p,patch i,interactive e,edit N,intent-to-add refresh chmod= " + PATHSPEC_FILE
)
COMMIT = Options(
    "a,all i,include m,message= F,file= C,reuse-message= c,reedit-message= t,template= author= date= fixup= squash= "
    f"cleanup= trailer= S,gpg-sign=? u,untracked-files=? dry-run short porcelain p,patch interactive {PATHSPEC_FILE}"
)
STASH = Options(f"m,message= u,include-untracked a,all S,staged p,patch k,keep-index index q,quiet {PATHSPEC_FILE}")
CLEAN = Options("f,force n,dry-run i,interactive d x X e,exclude= q,quiet")
RM = Options(f"f,force n,dry-run r cached ignore-unmatch {PATHSPEC_FILE}")
MV = Options("f,force n,dry-run k")


@subcommand("add", "stage")
def add(git: GitCommand) -> None:
    options = ADD.parse(git.args)
    pathspecs = git.pathspecs(options.operands, options)
    if (pathspecs or options.has("A", "u")) and not options.has("n", "p", "i", "e", "N", "refresh"):
        takes_new = not options.has("u")
        selection = select(pathspecs, untracked=takes_new, ignored=takes_new and options.has("f"))
        git.note(Bookkeeping.STAGE, selection=selection)


@subcommand("commit")
def commit(git: GitCommand) -> None:
    options = COMMIT.parse(git.args)
    if options.has("dry-run", "short", "porcelain", "p", "interactive"):
        return
    selection = select(git.pathspecs(options.operands, options))
    if options.has("a") or selection.pathspecs:
        git.note(Bookkeeping.STAGE, selection=selection)
    git.note(Bookkeeping.COMMIT, selection=Selection() if options.has("i") else selection)


@subcommand("update-index")
def update_index(git: GitCommand) -> None:
    if any(word.startswith(("--cacheinfo", "--index-info")) for word in git.args):
        git.note(Bookkeeping.REWRITE)


@subcommand("stash")
def stash(git: GitCommand) -> None:
    is_bare = not git.args or git.args[0].startswith("-")
    verb, *args = ["push", *git.args] if is_bare else git.args
    options = STASH.parse(args)
    names = options.operands[1:] if verb == "branch" else options.operands
    name = names[0] if names else "0"
    match verb:
        case "push" | "save":
            pathspecs = git.pathspecs(options.operands, options) if verb == "push" else []
            details = {"untracked": options.has("u", "a"), "ignored": options.has("a")}
            # The stash keeps what it takes, so what it does to a part of the tree is no sweep over unsaved work.
            if not options.has("p"):
                kind = Bookkeeping.STASH_STAGED if options.has("S") else Bookkeeping.STASH
                git.note(kind, selection=select(pathspecs, **details))
            change_paths(git, TreeOperation.STASH, [], pathspecs, **details)
        case "pop" | "apply" | "branch":
            # The command's own stash only brings back the files as they were before it.
            if name not in ("0", "stash@{0}") or not git.has_done(Bookkeeping.STASH):
                change_tree(git, TreeOperation.APPLY_STASH, name)
            git.note(Bookkeeping.APPLY_STASH, name)
            if verb == "branch" and options.operands:
                git.switch_to(options.operands[0])
            if verb != "apply":
                git.note(Bookkeeping.DROP_STASH, name)
        case "drop" | "clear":
            names = [name] if verb == "drop" else []
            git.discard(Discarded.STASHES, *names)
            git.note(Bookkeeping.DROP_STASH, *names)


@subcommand("clean")
def clean(git: GitCommand) -> None:
    options = CLEAN.parse(git.args)
    if options.has("n") or git.place is None:
        return
    pathspecs = git.pathspecs(options.operands)
    details = {
        "tracked": False,
        "untracked": not options.has("X"),
        "ignored": options.has("x", "X"),
        "folders": options.has("d") or bool(pathspecs),
        "repositories": options.count("f") > 1,
        "excludes": tuple(map(str, options.values("e"))),
    }
    if git.place.folder != git.place.checkout and all(map(is_excluding, pathspecs)):
        pathspecs.append(".")
    git.discard(Discarded.UNTRACKED, selection=select(pathspecs, **details), named=git.named_files(pathspecs))
    change_paths(git, TreeOperation.CLEAN, [], pathspecs, **details)


@subcommand("rm")
def rm(git: GitCommand) -> None:
    options = RM.parse(git.args)
    pathspecs = git.pathspecs(options.operands, options)
    if options.has("n") or not pathspecs or git.place is None:
        return
    if options.has("cached"):
        git.note(Bookkeeping.UNSTAGE, selection=select(pathspecs))
        return
    if not options.has("r") and any(_is_folder(git, word) for word in pathspecs):
        return
    named = git.named_files(pathspecs)
    if options.has("f"):
        git.discard(Discarded.UNCOMMITTED, selection=select(pathspecs), named=named)
    if len(named) == len(pathspecs):
        apply_changes(git, dict.fromkeys(named, Action.DELETE), pathspecs)
    elif git.has_done(Bookkeeping.STAGE, Bookkeeping.REWRITE) or not _matches_nothing(git, pathspecs):
        change_matches(git, pathspecs, Action.DELETE)


@subcommand("mv")
def mv(git: GitCommand) -> None:
    run, options = git.run, MV.parse(git.args)
    if options.has("n") or len(options.operands) < 2:
        return
    *sources, target = options.operands
    for source in sources:
        into = len(sources) > 1 or run.is_folder(target) or (HOLE in target and target.endswith("/"))
        destination = swept(f"{target}/{name_of(source)}", sweep_of([source])) if into else target
        if options.has("f") or not run.kind(destination, follow=False):
            run.move(source, destination)


def _is_folder(git: GitCommand, word: str) -> bool:
    """A submodule or a symlink goes without -r."""
    path = git.run.path(word, follow=False)
    return path is not None and git.run.files.is_folder(path) and not git.run.kind(f"{word}/.git")


def _matches_nothing(git: GitCommand, pathspecs: list[str]) -> bool:
    try:
        return not git.repository.files(pathspecs)
    except CannotTell:
        return False
