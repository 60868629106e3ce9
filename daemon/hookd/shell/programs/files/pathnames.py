"""Programs that work out a path: dirname, basename, realpath, readlink, mktemp and which."""

import os
import re

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.model.paths import child, name_of
from hookd.shell.invocation import Invocation
from hookd.shell.listing import joined, terminated
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.text import line_end
from hookd.shell.values import Stream

_RANDOM_PART = re.compile(r"X{3,}+(?=[^X/]*+$)")


def _print_each(run: Invocation, options: Parsed, paths: list[str]) -> None:
    run.print(terminated(paths, line_end(options)))


def folder_part(path: str) -> str:
    folder, slash, name = path.rstrip("/").rpartition("/")
    if HOLE in name:  # the unknown text may hold slashes of its own
        return folder + HOLE if name_of(folder).strip(".") else HOLE
    return folder.rstrip("/") or ("/" if slash or path.startswith("/") else ".")


def name_part(path: str, suffix: str = "") -> str:
    name = name_of(path) or path[:1]
    if HOLE in suffix:
        return HOLE
    if HOLE in name:
        name = name[name.rindex(HOLE) :]
    return name.removesuffix(suffix) or name


@program("dirname")
@takes("z,zero")
def dirname(run: Invocation, options: Parsed) -> None:
    _print_each(run, options, [folder_part(path) for path in options.operands])
    run.status = bool(options.operands)


@program("basename")
@takes("a,multiple s,suffix= z,zero", in_order=True)
def basename(run: Invocation, options: Parsed) -> None:
    paths, suffix = options.operands, options.value("s") or ""
    if len(paths) == 2 and not options.has("a", "s"):
        paths, suffix = paths[:1], paths[1]
    _print_each(run, options, [name_part(path, suffix) for path in paths])
    run.status = bool(paths)


def absolute(run: Invocation, spelled: str, *, follow: bool = True) -> str:
    if HOLE in spelled + run.cwd:
        return spelled if spelled.startswith(("/", HOLE)) else child(run.cwd, spelled)
    return (run.path(spelled) or HOLE) if follow else os.path.normpath(os.path.join(run.cwd, spelled))


@program("realpath")
@takes("s,strip,no-symlinks relative-to= relative-base= z,zero")
def realpath(run: Invocation, options: Parsed) -> None:
    paths = [absolute(run, spelled, follow=not options.has("s")) for spelled in options.operands]
    if options.has("relative-base"):
        return
    if spelled_base := options.value("relative-to"):
        base = absolute(run, spelled_base, follow=not options.has("s"))
        paths = [HOLE if HOLE in path + base else os.path.relpath(path, base) for path in paths]
    _print_each(run, options, paths)


@program("readlink")
@takes("f,canonicalize e,canonicalize-existing m,canonicalize-missing n,no-newline z,zero")
def readlink(run: Invocation, options: Parsed) -> None:
    targets = []
    for spelled in options.operands:
        path = run.path(spelled, follow=False)
        if options.has("f", "e", "m"):
            targets.append(absolute(run, spelled))
        elif path is None or not run.files.exists(path):
            targets.append(HOLE)
        elif run.files.kind(path) is Kind.LINK:
            targets.append(run.files.link_target(path))
    _print_each(run, options, targets)


@program("mktemp")
@takes("d,directory u,dry-run p= tmpdir=? suffix= help version")
def mktemp(run: Invocation, options: Parsed) -> None:
    template = options.operands[0] if options.operands else "tmp"
    # BSD's `-t` takes a bare prefix.
    template += "" if _RANDOM_PART.search(template) else ".XXXXXXXXXX"
    run.shell.temporaries += 1
    path = _RANDOM_PART.sub(lambda marks: str(run.shell.temporaries).rjust(len(marks[0]), "X"), template)
    path += options.value("suffix") or ""
    if not options.operands or options.has("p", "tmpdir", "t"):
        chosen, inherited = options.value("p") or options.value("tmpdir"), run.variable("TMPDIR")
        folder = (inherited or chosen) if options.has("t") else (chosen or inherited)
        path = joined(folder or "/tmp", path)
    if not options.has("u"):
        if options.has("d"):
            run.make_folder(path)
        else:
            run.write(path, Stream())
    run.print(f"{path}\n")
    run.status = True


@program("which")
@takes()
def which(run: Invocation, options: Parsed) -> None:
    """Which `bin` folder holds a program is not known, but `$(which sed)` is still sed."""
    run.print(terminated(name if "/" in name else f"{HOLE}/bin/{name}" for name in options.operands))
