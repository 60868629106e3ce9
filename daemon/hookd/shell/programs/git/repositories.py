"""Making repositories, worktrees and subtrees."""

from hookd.host.files import Kind
from hookd.model.effects import HOLE, Action, Bookkeeping, Discarded, GitPlace, Selection, TreeChange, TreeOperation
from hookd.model.paths import child, name_of, parent
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options
from hookd.shell.overlay import GONE, Entry
from hookd.shell.programs.git.command import GitCommand, subcommand

INIT = Options("bare b,initial-branch= template= separate-git-dir= object-format= ref-format= shared=?")
CLONE = Options(
    "bare mirror b,branch= o,origin= u,upload-pack= c,config= j,jobs= depth= template= reference= reference-if-able= "
    "separate-git-dir= filter= shallow-since= shallow-exclude= server-option= bundle-uri= revision= ref-format="
)
WORKTREE = Options("f,force d,detach b= B= reason= expire=")
SUBTREE = Options("P,prefix= m,message= b,branch=")


@subcommand("init", "init-db")
def init(git: GitCommand) -> None:
    options = INIT.parse(git.args)
    folder = options.operands[0] if options.operands else "."
    git.run.make_folder(folder if options.has("bare") else f"{folder}/.git")
    for separate in options.values("separate-git-dir"):
        git.run.make_folder(separate)


@subcommand("clone")
def clone(git: GitCommand) -> None:
    options = CLONE.parse(git.args)
    if options.operands:
        make_clone(git.run, *options.operands[:2], is_bare=options.has("bare", "mirror"))


def make_clone(run: Invocation, repository: str, folder: str = "", *, is_bare: bool = False) -> None:
    """Git clones only into a folder that is missing or empty."""
    name = name_of(repository.rstrip("/").removesuffix("/.git")).rpartition(":")[2].removesuffix(".git")
    make_checkout(run, folder or name + ".git" * is_bare)


def make_checkout(run: Invocation, folder: str) -> None:
    path = run.path(folder)
    if path is None:
        if not folder.startswith(HOLE) and "/" in folder.partition(HOLE)[0]:
            run.write(folder)
    elif not run.files.entries(path):
        run.make_folder(f"{folder}/.git")


@subcommand("worktree")
def worktree(git: GitCommand) -> None:
    run, options = git.run, WORKTREE.parse(git.args)
    match options.operands:
        case ["add", folder, *start]:
            if replaced := options.value("B"):
                git.discard(Discarded.BRANCHES, replaced, revision=start[0] if start else "HEAD")
            make_checkout(run, folder)
            branch = options.value("b") or replaced or (start[0] if start else name_of(folder))
            run.shell.git_session.switch(run.path(folder) or HOLE, "" if options.has("d") else branch, 0)
        case ["remove", word]:
            path = _find_worktree(git, word)
            if path:
                place = GitPlace(path, path)
                git.discard(Discarded.WORKTREE, place=place, selection=Selection(untracked=options.has("f")))
                run.shell.effects.append(TreeChange(*run.common, TreeOperation.REMOVE_WORKTREE, place))
            if path and path != HOLE:
                run.files.remove(path)
        case ["move", word, target]:
            path = _find_worktree(git, word)
            destination = run.path(f"{target}/{name_of(word)}" if run.is_folder(target) else target)
            if path and path != HOLE and destination:
                run.make_folder(destination)
                run.files.copy(path, destination)
                run.files.put(path, GONE)


def _find_worktree(git: GitCommand, word: str) -> str | None:
    """A worktree is named by its path, or by the end of its path."""
    run, path = git.run, git.run.path(word)
    if path is None:
        run.shell.met_hole = True
        return HOLE
    if run.files.entry(child(path, ".git")) == Entry(Kind.FOLDER) or run.files.is_file(child(path, ".git")):
        return path
    registry = child(git.common_folder, "worktrees")
    for name in run.files.entries(registry):
        found = parent((run.files.read_text(f"{registry}/{name}/gitdir") or "").strip())
        if found.endswith(f"/{word}"):
            return run.files.resolve(found, f"{registry}/{name}")
    return None


@subcommand("subtree")
def subtree(git: GitCommand) -> None:
    options = SUBTREE.parse(git.args)
    if options.operands[:1] == ["add"]:
        git.run.make_folder(options.value("P") or "")
    elif options.operands[:1] in (["pull"], ["merge"]):
        git.run.change_below(options.value("P") or ".", Action.OVERWRITE)
        git.note(Bookkeeping.REWRITE)
