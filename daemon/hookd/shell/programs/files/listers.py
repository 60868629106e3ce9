"""ls, du and tree."""

from hookd.host.files import Kind
from hookd.model.effects import HOLE, Action
from hookd.model.paths import child, name_of, parent
from hookd.model.views import NAME_GLOB, Names
from hookd.shell.invocation import Invocation
from hookd.shell.listing import Timer, joined, terminated
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import status_on_disk
from hookd.shell.programs.text import any_of, printing_to
from hookd.shell.values import sweep_of

DU = Options("d,max-depth= exclude= X,exclude-from= B,block-size= t,threshold= I= time=? time-style=")
EZA = Options("L,level= I,ignore-glob= s,sort= w,width=")

# With no option but these, ls prints bare names.
_PLAIN = (*"1aAdrtSpR", "color")


def _record(run: Invocation, options: Parsed) -> None:
    for operand in options.operands or ["."]:
        run.read(operand, Action.LIST)


@program("ls")
@takes(
    "I,ignore= hide= w,width= T,tabsize= a,all A,almost-all d,directory r,reverse R,recursive sort= time= format= "
    "time-style= block-size= quoting-style= indicator-style= color=?"
)
def ls(run: Invocation, options: Parsed) -> None:
    operands = options.operands or ["."]
    for operand in operands:
        _look_up(run, options, operand)
    if options.has_only(*_PLAIN):
        run.print(lambda: _names(run, options, operands), sweep="ls")


def _look_up(run: Invocation, options: Parsed, operand: str) -> None:
    """Only `ls -R` and `ls *.py` ask for no more than the names of files."""
    if options.given.keys() == {"R"}:
        run.look_up(operand, ["*"])
        return
    effect, glob = run.read(operand, Action.LIST), name_of(sweep_of([operand]) or "")
    if effect and not effect.subtree and options.has_only("1") and NAME_GLOB.fullmatch(glob):
        run.stdout.views.append((effect, Names(parent(effect.path), (glob,), is_recursive=False)))


def _names(run: Invocation, options: Parsed, operands: list[str]) -> str:
    folders = [] if options.has("d") else [operand for operand in operands if run.is_folder(operand)]
    if HOLE in run.cwd or (HOLE in "".join(operands) and not options.has("d")):
        return terminated([*operands, HOLE])
    if folders and not run.shell.wants_lists():
        return f"{HOLE}\n"
    files = {operand: run.path(operand, follow=False) or HOLE for operand in set(operands).difference(folders)}
    blocks = [_ordered(run, options, files)] if files else []
    pending, timer = sorted(folders, reverse=not options.has("r")), Timer(run)
    while pending:
        if timer.has_run_out():
            return f"{HOLE}\n"
        folder = pending.pop()
        path = run.path(folder) or HOLE
        names = [name for name in run.files.entries(path) if options.has("a", "A") or name[0] != "."]
        entries = {name: child(path, name) for name in ([".", "..", *names] if options.has("a") else names)}
        heading = f"{folder}:\n" if len(operands) > 1 or options.has("R") else ""
        blocks.append(heading + _ordered(run, options, entries))
        below = [name for name in names if options.has("R") and run.files.is_folder(entries[name])]
        pending += [joined(folder, name) for name in sorted(below, reverse=not options.has("r"))]
    return "\n".join(blocks)


def _ordered(run: Invocation, options: Parsed, paths: dict[str, str]) -> str:
    names = sorted(paths)
    if options.has("t", "S"):
        statuses = {name: status for name in names if (status := status_on_disk(run, paths[name]))}
        if len(statuses) < len(names):
            return terminated(any_of(names))
        names.sort(key=lambda name: -(statuses[name].st_size if options.has("S") else statuses[name].st_mtime_ns))
    if options.has("p"):
        names = [name + "/" * (run.files.kind(paths[name]) is Kind.FOLDER) for name in names]
    return terminated(reversed(names) if options.has("r") else names)


@program("du", "eza", "exa", "lsd")
def list_folders(run: Invocation) -> None:
    _record(run, (DU if run.name == "du" else EZA).parse(run.args))


@program("tree")
@takes("o= L= P= I= H= T= charset= filelimit= timefmt= sort= help version")
def tree(run: Invocation, options: Parsed) -> None:
    with printing_to(run, options.value("o")):
        _record(run, options)
