"""Switching branches, and taking files from the index or a revision."""

from hookd.host.repository import BRANCHES, CannotTell
from hookd.model.effects import HOLE, Action, Bookkeeping, Discarded, TreeOperation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs.git.command import PATHSPEC_FILE, GitCommand, is_pattern, revision_of, select, subcommand
from hookd.shell.programs.git.rewriting import apply_changes, change_matches, change_paths, change_tree
from hookd.shell.programs.git.submodules import reset_submodules
from hookd.shell.programs.text import line_end

_SWITCHING = "f,force,discard-changes orphan= d,detach t,track=? m,merge conflict= q,quiet"
_RECURSING = "recurse-submodules=? no-recurse-submodules"
CHECKOUT = Options(f"b= B= p,patch 2,ours 3,theirs overlay no-overlay {_SWITCHING} {_RECURSING} {PATHSPEC_FILE}")
SWITCH = Options(f"c,create= C,force-create= {_SWITCHING} {_RECURSING}")
RESTORE = Options(f"s,source= S,staged W,worktree p,patch overlay conflict= {_RECURSING} {PATHSPEC_FILE}")
RESET = Options(f"hard soft mixed merge keep p,patch {_RECURSING} {PATHSPEC_FILE}")
CHECKOUT_INDEX = Options("a,all f,force n,no-create prefix= stage= temp stdin z")
READ_TREE = Options("u m reset n,dry-run prefix= index-output= exclude-per-directory=")


@subcommand("checkout")
def checkout(git: GitCommand) -> None:
    options = CHECKOUT.parse(git.args)
    revisions, words = _revision_and_paths(git, options)
    if pathspecs := _paths_to_take(git, words, options):
        what = Discarded.UNCOMMITTED if options.has("no-overlay") else Discarded.OVERLAID
        operation = TreeOperation.RESET if options.has("no-overlay") else TreeOperation.OVERLAY
        _take(git, operation, revisions, pathspecs, what if revisions else Discarded.UNSTAGED)
        reset_submodules(git, options, pathspecs)
    else:
        _switch(git, options, revisions, options.value("b"), options.value("B"))


@subcommand("switch")
def switch(git: GitCommand) -> None:
    options = SWITCH.parse(git.args)
    if options.has("orphan"):
        change_tree(git, TreeOperation.OTHER)
    _switch(git, options, options.operands[:1], options.value("c"), options.value("C"))


@subcommand("restore")
def restore(git: GitCommand) -> None:
    options = RESTORE.parse(git.args)
    pathspecs = _paths_to_take(git, options.operands, options)
    revisions = options.values("s")[-1:] or (["HEAD"] if options.has("S") else [])
    if options.has("S") and not options.has("W"):
        _reset_index(git, revisions, pathspecs)
    elif pathspecs:
        operation = TreeOperation.OVERLAY if options.has("overlay") else TreeOperation.RESET
        _take(git, operation, revisions, pathspecs, Discarded.UNCOMMITTED if options.has("S") else Discarded.UNSTAGED)
        reset_submodules(git, options, pathspecs)


@subcommand("reset")
def reset(git: GitCommand) -> None:
    options = RESET.parse(git.args)
    if options.has("hard", "merge", "keep"):
        target = options.operands[0] if options.operands else "HEAD"
        if options.has("hard"):
            git.discard(Discarded.UNCOMMITTED, revision=target)
            reset_submodules(git, options)
        if target not in ("HEAD", "@"):
            git.discard(Discarded.BRANCHES, "HEAD", revision=target)
        change_tree(git, TreeOperation.SWITCH if options.has("keep") else TreeOperation.RESET, target)
        if target not in ("HEAD", "@"):
            git.note(Bookkeeping.REWRITE)
    elif options.has("soft"):
        git.note(Bookkeeping.REWRITE)
    else:
        revisions, words = options.split_at_dashes()
        if options.before_dashes is None:
            count = 1 if revisions and not _looks_like_path(git, revisions[0]) else 0
            revisions, words = revisions[:count], revisions[count:]
        _reset_index(git, revisions, git.pathspecs(words, options))


@subcommand("checkout-index")
def checkout_index(git: GitCommand) -> None:
    run, options = git.run, CHECKOUT_INDEX.parse(git.args)
    words = options.operands
    if options.has("stdin"):
        words = [line for line in run.stdin.text().split(line_end(options)) if line]
    pathspecs = ["."] if options.has("a") else words
    if options.has("temp") or not pathspecs or git.place is None:
        return
    if not options.has("prefix") and options.has("f"):
        _take(git, TreeOperation.OVERLAY, [], pathspecs, Discarded.UNSTAGED)
        return
    top, prefix = git.place.checkout, options.value("prefix") or ""
    start = prefix if prefix.startswith("/") else f"{top}/{prefix}"
    try:
        targets = [start + path[len(top) + 1 :] for path in git.repository.files(pathspecs)]
    except CannotTell:
        change_matches(git, [start + HOLE], Action.OVERWRITE)
        return
    written = [path for path in targets if options.has("f") or not run.kind(path, follow=False)]
    apply_changes(git, dict.fromkeys(written, Action.OVERWRITE), pathspecs)


@subcommand("read-tree")
def read_tree(git: GitCommand) -> None:
    options = READ_TREE.parse(git.args)
    if options.has("n"):
        return
    if options.has("u") and (prefix := options.value("prefix")):
        git.run.change_below(f"{git.repository.place.checkout}/{prefix}", Action.CREATE)
    elif options.has("u") and options.operands:
        if options.has("reset"):
            git.discard(Discarded.UNCOMMITTED, revision=options.operands[-1])
        change_tree(git, TreeOperation.RESET if options.has("reset") else TreeOperation.SWITCH, options.operands[-1])
    git.note(Bookkeeping.REWRITE)


def _paths_to_take(git: GitCommand, words: list[str], options: Parsed) -> list[str]:
    """With `--patch` and no paths, git offers every changed file."""
    return git.pathspecs(words, options) or ([":/"] if options.has("p") else [])


def _take(
    git: GitCommand, operation: TreeOperation, revisions: list[str], pathspecs: list[str], what: Discarded
) -> None:
    revision = revisions[0] if revisions else None
    git.discard(what, selection=select(pathspecs), named=git.named_files(pathspecs), revision=revision)
    change_paths(git, operation, revisions[:1], pathspecs)


def _reset_index(git: GitCommand, revisions: list[str], pathspecs: list[str]) -> None:
    git.note(Bookkeeping.UNSTAGE, selection=select(pathspecs))
    if revisions and revisions[0] not in ("HEAD", "@"):
        git.note(Bookkeeping.REWRITE)


def _switch(git: GitCommand, options: Parsed, revisions: list[str], new: str | None, replaced: str | None) -> None:
    start = revision_of(revisions[0]) if revisions else "HEAD"
    git.run.shell.met_hole |= HOLE in start  # the word may turn out to be a list of files
    if replaced:
        git.discard(Discarded.BRANCHES, replaced, revision=start)
    if options.has("f"):
        git.discard(Discarded.UNCOMMITTED, revision=start)
        reset_submodules(git, options)
        change_tree(git, TreeOperation.RESET, start)
    elif start != "HEAD":
        change_tree(git, TreeOperation.SWITCH, start)
    if start != "HEAD":
        git.note(Bookkeeping.REWRITE)
    if branch := new or replaced or options.value("orphan"):
        git.note(Bookkeeping.HOLD, start)
        is_taken = bool(new and git.run.kind(f"{git.common_folder}/{BRANCHES}{new}"))
        git.switch_to(branch, may_fail=is_taken and not git.has_done(Bookkeeping.DROP_BRANCH))
        if not options.has("no-track"):
            git.track(branch, start)
    elif options.has("d"):
        git.switch_to()
    elif "@{" in start:
        git.switch_to(_previous_branch(git) if start == "@{-1}" else HOLE)
    elif start != "HEAD":
        git.switch_to(start.partition("/")[2] if options.has("t") else start)


def _previous_branch(git: GitCommand) -> str:
    previous = git.run.shell.git_session.previous_branch(git.repository.place.checkout, git.initial_branch())
    if previous is not None:
        return previous
    try:
        return git.repository.ask("rev-parse", "--symbolic-full-name", "@{-1}").strip().removeprefix(BRANCHES)
    except CannotTell:
        return HOLE


def _revision_and_paths(git: GitCommand, options: Parsed) -> tuple[list[str], list[str]]:
    before, after = options.split_at_dashes()
    if options.before_dashes is not None or not before or options.has("b", "B", "orphan", "d", "t"):
        return before, after
    first, *rest = before
    if options.has("2", "3") or is_pattern(first) or first.startswith((".", "/")):
        is_revision = False
    elif HOLE in first or (rest and git.is_whole_tree(rest) and not git.run.kind(first)):
        is_revision = True
    elif git.run.kind(first, follow=False):
        is_revision = _is_known_revision(git, first)
    else:
        is_revision = not _is_deleted_file(git, first, is_alone=not rest)
    return ([first], rest) if is_revision else ([], before)


def _looks_like_path(git: GitCommand, word: str) -> bool:
    return is_pattern(word) or git.run.kind(word, follow=False) is not None


def _is_known_revision(git: GitCommand, word: str) -> bool:
    try:
        return git.repository.object_id(word) is not None
    except CannotTell:
        return False


def _is_deleted_file(git: GitCommand, word: str, *, is_alone: bool) -> bool:
    """A lone word is nearly always a branch, so git is asked only when it would stand in an existing folder."""
    folder = word.rpartition("/")[0]
    may_be_file = git.run.is_folder(folder) if folder else "." in word
    if (is_alone and not may_be_file) or git.run.kind(f"{git.git_folder}/{BRANCHES}{word}"):
        return False
    try:
        return bool(git.repository.files([word]))
    except CannotTell:
        return False
