"""Subcommands that write files which their arguments or a patch name."""

from hookd.host.archives import Member
from hookd.host.files import Kind
from hookd.host.repository import CannotTell
from hookd.model.effects import HOLE, Action, Bookkeeping, TreeOperation
from hookd.model.paths import child, is_within, relative
from hookd.shell import globs
from hookd.shell.options import Options, Parsed
from hookd.shell.programs.archives import Packed
from hookd.shell.programs.files import save
from hookd.shell.programs.files.diffs import FileDiff, is_strip_count, read_diffs, strip_folders
from hookd.shell.programs.git.command import GitCommand, subcommand
from hookd.shell.programs.git.rewriting import change_tree
from hookd.shell.values import Stream

_PATCHING = "p= C= directory= include= exclude= whitespace= reject"
APPLY = Options(f"check stat numstat summary apply cached index R,reverse build-fake-ancestor= {_PATCHING}")
AM = Options(
    f"continue,r,resolved skip abort quit show-current-patch=? patch-format= empty= quoted-cr= S,gpg-sign=? {_PATCHING}"
)
ARCHIVE = Options("o,output= format= prefix= remote= exec= add-file=")
FORMAT_PATCH = Options("o,output-directory= output= stdout suffix= v,reroll-count= subject-prefix= to= cc= base=")
CONFIG = Options(
    "f,file= global t,type= default= blob= comment= value= l,list get get-all get-regexp get-urlmatch get-color "
    "get-colorbool unset unset-all remove-section rename-section e,edit"
)
MERGE_FILE = Options("p,stdout L= marker-size= diff-algorithm= object-id")
TRAILERS = Options("in-place trailer= where= if-exists= if-missing=")
BUNDLE = Options("version=")
REPORT = Options("o,output-directory= s,suffix=")

_CONFIG_READS = ("l", "get", "get-all", "get-regexp", "get-urlmatch", "get-color", "get-colorbool")


@subcommand("apply")
def apply(git: GitCommand) -> None:
    options = APPLY.parse(git.args)
    streams = git.run.inputs(options.operands, shown=False)
    if options.has("check", "stat", "numstat", "summary") and not options.has("apply"):
        return
    if options.has("cached"):
        git.note(Bookkeeping.REWRITE)
        return
    for stream in streams:
        _apply_patch(git, stream.text(), options, ".")


@subcommand("am")
def am(git: GitCommand) -> None:
    options = AM.parse(git.args)
    if options.has("continue", "skip", "abort"):
        change_tree(git, TreeOperation.OTHER)
    elif git.place and not options.has("quit", "show-current-patch"):
        for stream in git.run.inputs(options.operands, shown=False):
            _apply_patch(git, stream.text(), options, git.place.checkout)
    git.note(Bookkeeping.REWRITE)


def _apply_patch(git: GitCommand, text: str, options: Parsed, start: str) -> None:
    run, count = git.run, options.value("p") or "1"
    folder, directory = run.path(start) or HOLE, options.value("directory")
    diffs = read_diffs(text, run.shell.budget) if is_strip_count(count) else None
    if diffs is None:
        run.change_below(start)
        return

    top = git.place.checkout if git.place else folder

    def locate(diff: FileDiff, name: str | None) -> str | None:
        """Git's own diffs name files from the top of the checkout, and those outside the folder are skipped."""
        if name is None:
            return None
        name = strip_folders(name, int(count)) or (name if not options.has("p") else "")
        path = child(top if diff.is_git else folder, f"{directory.rstrip('/')}/{name}" if directory else name)
        return path if name and is_within(path, folder) else None

    for diff in [diff.reversed() for diff in reversed(diffs)] if options.has("R") else diffs:
        old, new = locate(diff, diff.old), locate(diff, diff.new)
        named = new or old
        if named is None or not _is_included(relative(named, top), options):
            continue
        if old and new and diff.is_rename:
            run.move(old, new)
        elif new is None:
            run.delete(named)
        elif old is None or diff.is_copy:
            run.write(new, follow=False)
        else:
            run.patch(new if run.kind(new, follow=False) or not run.kind(old, follow=False) else old)
        if options.has("reject"):
            with run.perhaps():
                run.write(f"{named}.rej")


def _is_included(name: str, options: Parsed) -> bool:
    """The first of --include and --exclude that matches decides."""
    for option, glob in options.sequence:
        if option == "include" and (HOLE in glob or globs.matcher(glob)(name)):
            return True
        if option == "exclude" and HOLE not in glob and globs.matcher(glob)(name):
            return False
    return not options.has("include")


@subcommand("archive")
def archive(git: GitCommand) -> None:
    options = ARCHIVE.parse(git.args)

    def members() -> list[Member] | None:
        try:
            names = git.repository.names("ls-tree", "-r", "--name-only", paths=options.operands or [HOLE])
        except CannotTell:
            return None
        return [Member((options.value("prefix") or "") + name, Kind.FILE) for name in names]

    packed = HOLE if options.has("remote", "add-file") else Packed(members)
    if file := options.value("o"):
        git.run.write(file, Stream(packed))
    else:
        git.run.print(packed)


@subcommand("format-patch")
def format_patch(git: GitCommand) -> None:
    options = FORMAT_PATCH.parse(git.args)
    if file := options.value("output"):
        git.run.write(file)
    elif not options.has("stdout"):
        _create_in(git, options.value("o") or ".", options.value("suffix") or ".patch")


@subcommand("bugreport", "diagnose")
def report(git: GitCommand) -> None:
    _create_in(git, REPORT.parse(git.args).value("o") or ".", ".txt" if git.name == "bugreport" else ".zip")


def _create_in(git: GitCommand, folder: str, ending: str) -> None:
    git.run.make_folder(folder)
    git.run.change_below(folder, Action.CREATE, ending)


@subcommand("config")
def config(git: GitCommand) -> None:
    options = CONFIG.parse(git.args)
    file = options.value("f") or git.run.variable("GIT_CONFIG")
    if file is None and options.has("global"):
        file = git.run.variable("GIT_CONFIG_GLOBAL") or f"{git.run.variable('HOME') or HOLE}/.gitconfig"
    if not file or file == "-":
        return
    reads = options.has(*_CONFIG_READS) or options.operands[:1] in (["get"], ["list"])
    changes = len(options.operands) > 1 or options.has("unset", "unset-all", "remove-section", "e")
    if changes and not reads:
        save(git.run, file)
    else:
        git.run.read(file)


@subcommand("merge-file")
def merge_file(git: GitCommand) -> None:
    options = MERGE_FILE.parse(git.args)
    if len(options.operands) == 3 and not options.has("object-id"):
        git.run.inputs(options.operands, Action.SEARCH, shown=options.has("p"))
        if not options.has("p"):
            git.run.edit(options.operands[0])


@subcommand("interpret-trailers")
def interpret_trailers(git: GitCommand) -> None:
    options = TRAILERS.parse(git.args)
    for file in options.operands if options.has("in-place") else ():
        git.run.edit(file, follow=False)


@subcommand("bundle")
def bundle(git: GitCommand) -> None:
    match BUNDLE.parse(git.args).operands:
        case ["create", file, *_] if file != "-":
            git.run.write(file)


@subcommand("mailinfo")
def mailinfo(git: GitCommand) -> None:
    for file in git.args[-2:]:
        git.run.write(file)
