"""Programs that copy, move, link and rename."""

from collections.abc import Iterator

from hookd.host.files import Kind
from hookd.host.userland import is_bsd_program
from hookd.model.effects import HOLE
from hookd.model.paths import name_of
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import derived, exists, is_declined, is_remote, is_up_to_date, members, path_in
from hookd.shell.programs.text.sed_script import filtered

PLACING = (
    "t,target-directory= T,no-target-directory S,suffix= b backup=? f,force i,interactive n,no-clobber u update=? "
)


@program("cp", silent=True)
@takes(
    PLACING + "r,R,recursive a,archive l,link s,symbolic-link P,d,no-dereference L,dereference parents "
    "remove-destination attributes-only no-preserve= sparse="
)
def cp(run: Invocation, options: Parsed) -> None:
    judges_each_file = options.has("n", "u", "update", "i", "b", "backup", "l", "s", "attributes-only")
    if options.has("r", "a") and _copies_contents(run, options):
        *sources, target = options.operands
        options.operands[:] = [*(derived(f"{word}.", word) if word.endswith("/") else word for word in sources), target]
    for source, destination in _placements(run, options):
        if run.kind(source, follow=not _keeps_links(options)) is not Kind.FOLDER:
            _copy_file(run, options, source, destination)
            if HOLE in source and options.has("r", "a") and run.is_folder(destination):
                run.change_below(destination)
        elif not options.has("r", "a"):
            continue
        elif judges_each_file and (found := members(run, source)) is not None:
            run.make_folder(destination)
            for name, kind in found.items():
                if kind is Kind.FOLDER:
                    run.make_folder(path_in(destination, name))
                else:
                    _copy_file(run, options, path_in(source, name), path_in(destination, name))
        else:
            run.copy(source, destination, follow=not options.has("remove-destination"))


def _copies_contents(run: Invocation, options: Parsed) -> bool:
    """BSD's `cp` takes the source `src/` for `src/.`, and GNU's for `src`. Only GNU's has `-t` and `--parents`."""
    if options.has("t", "parents") or not any(source.endswith("/") for source in options.operands[:-1]):
        return False
    return is_bsd_program("cp", run.shell.host.environment.get("PATH"))


def _keeps_links(options: Parsed) -> bool:
    return options.has("P", "a", "r") and not options.has("L", "H")


def _copy_file(run: Invocation, options: Parsed, source: str, destination: str) -> None:
    replaces = options.has("remove-destination", "b", "backup")
    if run.path(source) and run.path(source) == run.path(destination) and not replaces:
        return
    if options.has("l", "s") and exists(run, destination) and not (replaces or options.has("f")):
        return
    if not _make_way(run, options, source, destination):
        return
    if options.has("s"):
        run.symlink(source, destination)
    elif options.has("l"):
        run.hard_link(source, destination)
    elif options.has("attributes-only"):
        run.touch(destination)
    else:
        run.copy(source, destination, follow=not replaces, keep_links=_keeps_links(options))


@program("mv", silent=True)
@takes(PLACING + "exchange")
def mv(run: Invocation, options: Parsed) -> None:
    for source, destination in _placements(run, options):
        if _make_way(run, options, source, destination):
            run.move(source, destination)


@program("install", silent=True)
@takes(PLACING + "d,directory m,mode= o,owner= g,group= B= s,strip strip-program=")
def install(run: Invocation, options: Parsed) -> None:
    if options.has("d"):
        for folder in options.operands:
            run.make_folder(folder)
        return
    for source, destination in _placements(run, options):
        if options.has("D"):
            run.make_folder(destination.rpartition("/")[0])
        if not run.is_folder(source) and _make_way(run, options, source, destination):
            run.copy(source, destination, follow=False)


@program("ln", "link", silent=True)
@takes(PLACING.replace("n,no-clobber", "n,h,no-dereference") + "s,symbolic r,relative")
def ln(run: Invocation, options: Parsed) -> None:
    if len(options.operands) == 1 and not options.has("t"):
        options.operands.append(".")
    if options.has("n") and options.operands and run.kind(options.operands[-1], follow=False) is Kind.LINK:
        options.add("T")
    replaces = options.has("f", "b", "backup") or (options.has("i") and not is_declined(run))
    for source, destination in _placements(run, options):
        if exists(run, destination) and not replaces:
            continue
        _back_up(run, options, destination)
        if options.has("s"):
            run.symlink((run.path(source) or HOLE) if options.has("r") else source, destination)
        else:
            run.hard_link(source, destination)


def _placements(run: Invocation, options: Parsed) -> Iterator[tuple[str, str]]:
    """Each source with its new name."""
    sources, target = options.operands, options.value("t")
    is_folder = target is not None
    if target is None:
        *sources, target = sources or [""]
        is_folder = not options.has("T") and (len(sources) > 1 or run.is_folder(target))
    for source in sources:
        run.shell.budget.check()
        # `mv folder new/` makes `new`, but a file can only go inside.
        if is_folder or (target.endswith("/") and not options.has("T") and not run.is_folder(source)):
            name = source.lstrip("/") if options.has("parents") else name_of(source)
            yield source, derived(f"{target}/{'.' if name == '..' else name}", source, target)
        else:
            yield source, target


def _make_way(run: Invocation, options: Parsed, source: str, destination: str) -> bool:
    """Whether `destination` may be replaced. If so, the backup that the options ask for is made."""
    if exists(run, destination):
        update = options.value("update") or ("older" if options.has("u", "update") else "all")
        if update.startswith("none") or (update == "older" and is_up_to_date(run, source, destination)):
            return False
        forced = options.has("f") and run.name == "mv"
        if not forced and (options.has("n") or (options.has("i") and is_declined(run))):
            return False
    _back_up(run, options, destination)
    return True


def _back_up(run: Invocation, options: Parsed, spelled: str) -> None:
    method = options.value("backup")
    if options.has("b", "backup", "S") and method not in ("none", "off") and exists(run, spelled):
        suffix = ".~1~" if method in ("numbered", "t") else options.value("S") or "~"
        run.copy(spelled, derived(spelled + suffix, spelled), follow=False, keep_links=True)


@program("ditto", silent=True)
@takes("arch= bom= zlibCompressionLevel=")
def ditto(run: Invocation, options: Parsed) -> None:
    *sources, target = options.operands or [""]
    for source in sources:
        if options.has("x"):
            run.change_below(target)
        elif options.has("c"):
            run.read(source)
            run.write(target)
        else:
            goes_inside = run.is_folder(target) and not run.is_folder(source)
            run.copy(source, path_in(target, name_of(source)) if goes_inside else target)


@program("scp", silent=True)
@takes("c= D= F= i= J= l= o= P= S= X=")
def scp(run: Invocation, options: Parsed) -> None:
    *sources, target = options.operands or [""]
    for source in sources:
        name = name_of(source.partition(":")[2]) if is_remote(source) else name_of(source)
        destination = path_in(target, name) if run.is_folder(target) else target
        if is_remote(target):
            if not is_remote(source):
                run.read(source)
        elif not is_remote(source):
            if options.has("r") or not run.is_folder(source):
                run.copy(source, destination)
        elif options.has("r") and run.is_folder(destination):
            run.change_below(destination)
        else:
            run.write(destination.replace("*", HOLE).replace("?", HOLE))


@program("rename", "prename", "file-rename", "rename.ul")
@takes("n,nono,no-act,dry-run,just-print e,E,expr= a,all l,last help,h version,V")
def rename(run: Invocation, options: Parsed) -> None:
    """Perl's takes an expression, and util-linux's the old and the new text."""
    if options.has("n") or not options.operands:
        return
    first, *rest = options.operands
    if options.has("e"):
        _rename_by_perl(run, ";".join(options.values("e")), options.operands)
    elif run.name != "rename.ul" and (len(rest) < 2 or any(mark in first for mark in "/$|#=")):
        _rename_by_perl(run, first, rest or run.stdin.text().splitlines())
    else:
        for file in rest[1:]:
            run.move(file, derived(_replaced(file, first, rest[0], options), file))


def _replaced(name: str, old: str, new: str, options: Parsed) -> str:
    if old and options.has("l"):
        return new.join(name.rsplit(old, 1))
    return name.replace(old, new, -1 if options.has("a") else 1)


def _rename_by_perl(run: Invocation, expression: str, files: list[str]) -> None:
    for file in files:
        renamed = None if HOLE in file else filtered(_as_sed(expression), file, run.shell.budget, extended=True)
        run.move(file, derived(renamed or file.removesuffix(name_of(file)) + HOLE, file))


def _as_sed(expression: str) -> str:
    """A Perl substitution in the spelling of `sed -E`, or HOLE if it needs more than that."""
    for digit in "123456789":
        expression = expression.replace(f"${digit}", f"\\{digit}")
    return HOLE if "(?" in expression or "${" in expression else expression.replace(r"\d", "[0-9]")
