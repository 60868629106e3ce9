"""Subcommands that write no working file, and the values and lists that they print."""

import os
import re
from collections.abc import Callable, Iterable

from hookd.host.files import Kind
from hookd.host.repository import CannotTell
from hookd.model.effects import HOLE, Action, Bookkeeping
from hookd.model.paths import child, relative
from hookd.shell.listing import something_below, terminated
from hookd.shell.options import Options, Parsed
from hookd.shell.programs.git.command import GitCommand, is_pattern, subcommand
from hookd.shell.programs.text import line_end

_INERT = """
    check-attr check-ignore check-mailmap check-ref-format cherry column commit-graph commit-tree
    count-objects credential credential-cache credential-store describe fetch fetch-pack fmt-merge-msg fsck
    get-tar-commit-id hash-object help index-pack ls-remote maintenance merge-base merge-tree mktag mktree
    multi-pack-index name-rev notes pack-objects pack-refs patch-id prune-packed remote repack replace request-pull
    rerere rev-list shortlog show-branch show-index show-ref stripspace unpack-objects update-server-info
    var verify-commit verify-pack verify-tag version write-tree cat-file fast-export fast-import upload-pack
"""
OUTPUT = Options("output=")
LS_FILES = Options(
    "z c,cached d,deleted m,modified o,others i,ignored exclude-standard directory no-empty-directory full-name "
    "deduplicate error-unmatch s,stage u,unmerged"
)
LS_TREE = Options("z r d t name-only,name-status full-name full-tree")
STATUS = Options("z s,short porcelain=? u,untracked-files=? ignored=? b,branch no-renames")
GREP = Options(
    "z,null l,files-with-matches,name-only L,files-without-match i,ignore-case w,word-regexp v,invert-match I a,text "
    "E,extended-regexp F,fixed-strings P,perl-regexp G,basic-regexp r,recursive n,line-number cached untracked "
    "full-name no-color e= f= A,after-context= B,before-context= C,context= m,max-count= max-depth= threads= "
    "O,open-files-in-pager=?"
)
DIFF = Options(
    "z name-only name-status cached,staged diff-filter= relative=? no-renames merge-base R p,u,patch binary no-prefix "
    "no-color no-ext-diff U,unified=? format,pretty=? output= no-index"
)
BLAME = Options("L= S= contents= ignore-rev= ignore-revs-file= date= since= encoding=")
_GREP_FLAGS = {*"zlLiwvIaEFPGrn", "cached", "untracked", "full-name", "no-color"}
_DIFF_FLAGS = {"cached", "no-renames", "merge-base", "R", "p", "binary", "no-prefix", "no-color", "no-ext-diff"}
_RELISTING = set(Bookkeeping) - {Bookkeeping.HOLD, Bookkeeping.SWITCH, Bookkeeping.DROP_BRANCH, Bookkeeping.DROP_STASH}
_BLOB_PREFIX = re.compile(r"^(?::[0-3]:|(?!-)[^:]*:)")
_FILTER_LETTERS = "ACDMRTUXB"
_STATUS_VALUES = {
    "porcelain": {"v1": "--porcelain", "v2": "--porcelain=v2"},
    "u": {"no": "-uno", "normal": "-unormal", "all": "-uall"},
}


@subcommand(*_INERT.split())
def inert(_git: GitCommand) -> None:
    pass


@subcommand("log", "whatchanged", "diff-tree", "diff-index", "diff-files", "range-diff")
def write_output(git: GitCommand) -> None:
    if "--output" in " ".join(git.args):
        for file in OUTPUT.parse(git.args).values("output"):
            git.run.write(file)


@subcommand("rev-parse")
def rev_parse(git: GitCommand) -> None:
    git.run.print(lambda: _located(git, " ".join(git.args)) + "\n")


def _located(git: GitCommand, question: str) -> str:
    place = git.place
    if place is None or place.checkout == HOLE:
        return HOLE
    below = relative(place.folder, place.checkout)
    match question.removeprefix("--path-format=absolute "):
        case "--show-toplevel":
            return place.checkout
        case "--show-prefix":
            return below and f"{below}/"
        case "--show-cdup":
            return "../" * len(below.split("/")) if below else ""
        case "--git-dir" if question == "--git-dir" and git.git_folder == child(place.folder, ".git"):
            return ".git"
        case "--git-dir" | "--absolute-git-dir":
            return git.git_folder
        case "--git-common-dir" if not git.run.kind(f"{git.git_folder}/commondir"):
            return os.path.relpath(git.git_folder, place.folder) if question == "--git-common-dir" else git.git_folder
        case "--abbrev-ref HEAD":
            return git.branch() or "HEAD"
    return HOLE


def _print_answer(git: GitCommand, question: Callable[[], str]) -> None:
    """Git can only say how things stand before the command, so an earlier step makes the answer unknown."""
    is_stale = bool(git.run.shell.git_steps) and git.has_done(*_RELISTING)

    def answer() -> str:
        try:
            return HOLE if is_stale else question()
        except CannotTell:
            return HOLE

    git.run.print_list(answer)


def _flags(options: Parsed, vetted: set[str], *handled: str) -> list[str]:
    """The options, spelled anew from the vetted names. With any other, git is not asked."""
    if not options.has_only(*vetted, *handled) or any(options.values(name) for name in vetted):
        raise CannotTell
    return [f"-{name}" if len(name) == 1 else f"--{name}" for name in options.given if name in vetted]


@subcommand("ls-files")
def ls_files(git: GitCommand) -> None:
    def question() -> str:
        options = LS_FILES.parse(git.args)
        vetted = {*"zcdmoisu", "exclude-standard", "directory", "no-empty-directory", "full-name", "deduplicate"}
        flags = _flags(options, vetted, "error-unmatch")
        return git.repository.ask("ls-files", *flags, paths=git.pathspecs(options.operands))

    _print_answer(git, question)


@subcommand("ls-tree")
def ls_tree(git: GitCommand) -> None:
    def question() -> str:
        options = LS_TREE.parse(git.args)
        flags = _flags(options, {*"zrdt", "name-only", "full-name", "full-tree"})
        return git.repository.ask("ls-tree", *flags, paths=options.operands)

    _print_answer(git, question)


@subcommand("status")
def status(git: GitCommand) -> None:
    def question() -> str:
        options = STATUS.parse(git.args)
        flags = _flags(options, {*"zsb", "ignored", "no-renames"}, *_STATUS_VALUES)
        for name in options.given.keys() & _STATUS_VALUES:
            flags.append(_STATUS_VALUES[name].get(options.value(name) or ("all" if name == "u" else "v1"), ""))
        if "" in flags or not options.has("z", "s", "porcelain"):
            raise CannotTell
        return git.repository.ask("status", *flags, paths=git.pathspecs(options.operands))

    _print_answer(git, question)


@subcommand("grep")
def grep(git: GitCommand) -> None:
    options = GREP.parse(git.args)
    skipped = 0 if options.has("e", "f") else 1
    patterns, rest = options.values("e") or options.operands[:1], options.operands[skipped:]
    for word in rest or ["."]:
        if not is_pattern(word) and git.run.kind(word):
            git.run.read(word, Action.SEARCH)
    if pager := options.value("O"):
        with git.run.perhaps():
            git.run.execute_shell(f'{pager} "$@"', ["sh", *(something_below(git.run, word) for word in rest or ["."])])

    def question() -> str:
        names_revision = (options.before_dashes or 0) > skipped and not git.run.kind(rest[0])
        if not (patterns and options.has("l", "L")) or names_revision:
            raise CannotTell
        # After a first `--` git takes the pattern, whatever it starts with.
        words = ["\n".join(patterns), "--", *git.pathspecs(rest)]
        return git.repository.ask("grep", *_flags(options, _GREP_FLAGS, "e"), paths=words)

    _print_answer(git, question)


@subcommand("diff")
def diff(git: GitCommand) -> None:
    write_output(git)
    if "--no-index" in git.args:
        git.run.inputs(DIFF.parse(git.args).operands[-2:], Action.SEARCH)
        return

    def question() -> str:
        options = DIFF.parse(git.args)
        revisions, paths = options.split_at_dashes()
        if not options.has("name-only", "name-status"):
            flags = _flags(options, _DIFF_FLAGS, "U")
            return git.repository.ask("diff", *flags, revisions=revisions, paths=git.pathspecs(paths))
        flags = _flags(options, _DIFF_FLAGS, "z", "name-only", "diff-filter", "relative")
        if options.values("relative"):
            raise CannotTell
        if options.has("relative"):
            flags.append("--relative")
        letters = git.repository.differences(revisions, git.pathspecs(paths), *flags)
        chosen = options.value("diff-filter") or ""
        wanted = (set(chosen) & set(_FILTER_LETTERS) or set(_FILTER_LETTERS)) - set(chosen.swapcase())
        return terminated((name for name, letter in letters.items() if letter in wanted), line_end(options))

    _print_answer(git, question)


@subcommand("blame", "annotate")
def blame(git: GitCommand) -> None:
    options = BLAME.parse(git.args)
    _read_versions(git, options.operands, shown=not options.has("incremental"))


def _read_versions(git: GitCommand, words: Iterable[str], *, shown: bool = True) -> None:
    """Printing any version of a working file counts as reading that file."""
    if files := [word for word in words if git.run.kind(word) is Kind.FILE]:
        git.run.inputs(files, shown=shown)


def _working_file(git: GitCommand, blob: str) -> str:
    """In `HEAD:a/b` the path starts from the top of the checkout, and in `HEAD:./b` from the current folder."""
    path = _BLOB_PREFIX.sub("", blob, count=1)
    return path if path.startswith(("./", "../")) or git.place is None else child(git.place.checkout, path)


@subcommand("show")
def show(git: GitCommand) -> None:
    write_output(git)
    _read_versions(git, [_working_file(git, word) for word in git.args if _BLOB_PREFIX.match(word)])

    def question() -> str:
        options = DIFF.parse(git.args)
        revisions, paths = options.split_at_dashes()
        if len(git.args) == 1 and revisions and ":" in revisions[0]:
            return git.repository.ask("cat-file", "-p", revisions=revisions)
        flags = _flags(options, _DIFF_FLAGS | {"z", "name-only"}, "U", "format")
        if options.has("name-only") and options.value("format") not in ("", "format:"):
            raise CannotTell
        flags += ["--no-walk", "--root", *([] if options.has("name-only") else ["--patch"])]
        return git.repository.ask("log", *flags, revisions=revisions, paths=git.pathspecs(paths))

    _print_answer(git, question)
