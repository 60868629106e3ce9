"""Merging and replaying commits, and changing branches here or on a remote."""

from hookd.host.repository import BRANCHES
from hookd.model.effects import HOLE, Bookkeeping, Discarded, TreeOperation
from hookd.shell.options import Options
from hookd.shell.programs.git.branch_lists import print_refs
from hookd.shell.programs.git.command import GitCommand, revision_of, subcommand
from hookd.shell.programs.git.rewriting import change_tree

_SEQUENCE = "continue skip abort quit X,strategy-option= S,gpg-sign=? cleanup="
MERGE = Options(f"m,message= F,file= s,strategy= into-name= squash no-commit {_SEQUENCE}")
REBASE = Options(f"onto= x,exec= s,strategy= C= whitespace= empty= root edit-todo show-current-patch {_SEQUENCE}")
PICK = Options(f"m,mainline= strategy= {_SEQUENCE}")
BRANCH = Options(
    "d,delete D f,force m,move M c,copy C r,remotes a,all l,list show-current u,set-upstream-to= unset-upstream "
    "contains= no-contains= merged= no-merged= points-at= sort= format= edit-description v,verbose"
)
TAG = Options(
    "d,delete l,list v,verify n=? m,message= F,file= u,local-user= cleanup= sort= format= "
    "filter,contains,no-contains,merged,no-merged,points-at="
)
PUSH = Options(
    "f,force force-with-lease=? force-if-includes d,delete mirror all,branches tags prune n,dry-run repo= "
    "o,push-option= receive-pack,exec= recurse-submodules="
)
EXPIRY = Options("expire= expire-unreachable= prune=? n,dry-run all")
FILTER = Options("f,force dry-run analyze version other,path,path-glob,path-regex,replace-text,d=")
UPDATE_REF = Options("d m= stdin")

_NOT_BRANCHES = ("refs/tags/", "refs/notes/", "refs/for/")
_AT_ONCE = frozenset({"now", "all", "0"})


@subcommand("merge")
def merge(git: GitCommand) -> None:
    options = MERGE.parse(git.args)
    if options.has("abort"):
        git.discard(Discarded.MERGE)
        _rewrite(git, TreeOperation.RESET, "HEAD")
    elif not options.has("continue", "quit"):
        tips = [revision_of(word) for word in options.operands] or ["@{upstream}"]
        _rewrite(git, TreeOperation.MERGE, *tips)
        git.note(Bookkeeping.PREPARE_MERGE if options.has("squash", "no-commit") else Bookkeeping.HOLD, *tips)


@subcommand("rebase")
def rebase(git: GitCommand) -> None:
    options = REBASE.parse(git.args)
    if options.has("skip", "abort"):
        git.discard(Discarded.REBASE)
    if options.has("continue", "skip", "abort", "root"):
        _rewrite(git, TreeOperation.OTHER)
    elif not options.has("quit", "edit-todo", "show-current-patch"):
        upstream, branch, *_ = *(options.operands or ["@{upstream}"]), "HEAD"
        _rewrite(git, TreeOperation.REBASE, upstream, options.value("onto") or upstream, branch)
        if branch != "HEAD":
            git.switch_to(branch)
    for code in options.values("x"):
        git.run.execute_shell(code, cwd=git.repository.place.checkout)


@subcommand("cherry-pick", "revert")
def pick(git: GitCommand) -> None:
    options = PICK.parse(git.args)
    if options.has("skip", "abort"):
        git.discard(Discarded.MERGE)
    if options.has("continue", "skip", "abort"):
        _rewrite(git, TreeOperation.OTHER)
    elif options.operands:
        _rewrite(git, TreeOperation.PICK, *options.operands)


@subcommand("filter-repo")
def filter_repo(git: GitCommand) -> None:
    """Unless it is forced or has run here before, it refuses anything but a fresh clone."""
    options = FILTER.parse(git.args)
    if options.has("dry-run", "analyze", "version"):
        return
    if options.has("f") or git.run.kind(f"{git.git_folder}/filter-repo/already_ran"):
        git.discard(Discarded.HISTORY)
    _rewrite(git, TreeOperation.OTHER)


@subcommand("filter-branch")
def filter_branch(git: GitCommand) -> None:
    """It keeps the old commits under refs/original, but with force it drops the backup that is there."""
    if FILTER.parse(git.args).has("f"):
        git.discard(Discarded.HISTORY)
    _rewrite(git, TreeOperation.OTHER)


@subcommand("pull", "quiltimport")
def unforeseeable(git: GitCommand) -> None:
    _rewrite(git, TreeOperation.OTHER)


@subcommand("bisect")
def bisect(git: GitCommand) -> None:
    if git.args and git.args[0] not in ("log", "view", "visualize", "terms", "help"):
        _rewrite(git, TreeOperation.OTHER)
    if git.args[:1] == ["run"]:
        git.run.execute(git.args[1:])


@subcommand("branch")
def branch(git: GitCommand) -> None:
    if git.args == ["--show-current"]:
        git.run.print(lambda: f"{name}\n" if (name := git.branch()) else "")
        return
    options = BRANCH.parse(git.args)
    names, is_forced = options.operands, options.has("f", "D", "M", "C")
    if upstream := options.value("u"):
        git.track(names[0] if names else git.branch(), upstream)
    if not names or options.has("r", "a", "l", "u", "unset-upstream", "edit-description"):
        print_refs(git)
        return
    if options.has("d", "D"):
        if is_forced:
            git.discard(Discarded.BRANCHES, *names)
        git.note(Bookkeeping.DROP_BRANCH, *names)
    elif options.has("m", "M", "c", "C"):
        old, new = ["HEAD", *names][-2:]
        if is_forced:
            git.discard(Discarded.BRANCHES, new, revision=old)
        if options.has("c", "C"):
            git.note(Bookkeeping.HOLD, old)
        elif old in ("HEAD", git.branch()):
            git.switch_to(new)
    else:
        start = [*names, "HEAD"][1]
        if is_forced:
            git.discard(Discarded.BRANCHES, names[0], revision=start)
        git.note(Bookkeeping.HOLD, start)


@subcommand("symbolic-ref")
def symbolic_ref(git: GitCommand) -> None:
    match UPDATE_REF.parse(git.args).operands:
        case ["HEAD", ref]:
            git.switch_to(ref.removeprefix(BRANCHES))


@subcommand("tag")
def tag(git: GitCommand) -> None:
    options = TAG.parse(git.args)
    if options.operands and not options.has("d", "l", "v", "n", "filter"):
        git.note(Bookkeeping.HOLD, [*options.operands, "HEAD"][1])


@subcommand("update-ref")
def update_ref(git: GitCommand) -> None:
    options = UPDATE_REF.parse(git.args)
    ref, value = [*options.operands, "", ""][:2]
    if ref == "refs/stash" and options.has("d"):
        git.discard(Discarded.STASHES)
    elif ref == "HEAD" or ref.startswith(BRANCHES):
        git.discard(Discarded.BRANCHES, ref.removeprefix(BRANCHES), revision=None if options.has("d") else value)
        git.note(Bookkeeping.REWRITE)


@subcommand("push")
def push(git: GitCommand) -> None:
    options = PUSH.parse(git.args)
    if options.has("n"):
        return
    remote, *refspecs = options.operands or [options.value("repo") or ""]
    if options.has("mirror", "all"):
        refspecs = ["+*" if options.has("mirror") else "*"]

    def hit(*names: str, revision: str | None, is_forced: bool) -> None:
        leased = options.has("force-with-lease") and not is_forced
        if is_forced or leased or revision is None:
            git.discard(Discarded.REMOTE_BRANCHES, *names, revision=revision, remote=str(remote) or None, leased=leased)
        if revision:
            git.note(Bookkeeping.HOLD, revision)

    if not refspecs and not options.has("tags", "d"):
        hit(revision=git.branch(), is_forced=options.has("f"))
    for refspec in refspecs:
        revision, target = _sides(git, refspec.lstrip("+"))
        if not target.startswith(_NOT_BRANCHES):
            name = target.removeprefix("refs/").removeprefix("heads/")
            deletes = options.has("d") or not revision
            hit(name, revision=None if deletes else revision, is_forced=options.has("f") or refspec.startswith("+"))


def _sides(git: GitCommand, refspec: str) -> tuple[str, str]:
    """What a refspec pushes, and to where. A lone `:` stands for every branch that both ends have."""
    revision, _, target = ("*:*" if refspec == ":" else refspec).partition(":")
    target = target or revision
    return revision, (git.branch() or HOLE) if target in ("HEAD", "@") else target


@subcommand("reflog")
def reflog(git: GitCommand) -> None:
    options = EXPIRY.parse(git.args)
    verb = options.operands[0] if options.operands else "show"
    times = {options.value("expire"), options.value("expire-unreachable")}
    if options.has("n"):
        return
    if verb == "drop" or (verb == "expire" and not times.isdisjoint(_AT_ONCE)):
        git.discard(Discarded.REFLOG)
    elif verb == "delete":
        for entry in options.operands[1:]:
            if "stash@" in entry:
                git.discard(Discarded.STASHES, entry)


@subcommand("gc", "prune")
def prune(git: GitCommand) -> None:
    options = EXPIRY.parse(git.args)
    time = options.value("prune") if git.name == "gc" else options.value("expire") or "now"
    if time in _AT_ONCE and not options.has("n"):
        git.discard(Discarded.UNREACHABLE)


def _rewrite(git: GitCommand, operation: TreeOperation, *revisions: str) -> None:
    change_tree(git, operation, *revisions)
    git.note(Bookkeeping.REWRITE)
