"""tar, in its GNU and BSD forms."""

import os
from collections.abc import Callable, Iterator

from hookd.host.archives import Member
from hookd.model.effects import HOLE
from hookd.shell.globs import matcher
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program
from hookd.shell.programs.archives import (
    Listing,
    Packed,
    archive_at,
    gather,
    print_names,
    put_archive,
    remove_packed,
    unpack,
)
from hookd.shell.programs.files import is_remote, listed_in, path_in, write_unseen
from hookd.shell.programs.runners import run_helper
from hookd.shell.programs.text.sed_script import filtered
from hookd.shell.values import Stream

_OPTIONS = (
    "c,create x,extract,get t,list r,append u,update A,catenate,concatenate d,diff,compare delete f,file= C,directory= "
    "T,files-from= X,exclude-from= exclude= include= strip-components= transform,xform= O,to-stdout to-command= "
    "k,keep-old-files,skip-old-files P,absolute-names remove-files no-recursion one-top-level=? index-file= "
    "g,listed-incremental= volno-file= add-file= checkpoint=? checkpoint-action= v,verbose sparse xattrs "
    "runs,I,use-compress-program,F,info-script,new-volume-script,rsh-command= "
    "other,b,blocking-factor,H,format,N,newer,after-date,newer-mtime,K,starting-file,L,tape-length,V,label,owner,group,"
    "owner-map,group-map,mode,mtime,sort,warning,suffix,level,record-size,pax-option,hole-detection,sparse-version,"
    "exclude-tag,exclude-tag-all,exclude-tag-under,exclude-ignore,exclude-ignore-recursive,xattrs-include,"
    "xattrs-exclude,quoting-style,quote-chars,no-quote-chars,rmt-command,options,uid,gid,uname,gname= "
)
GNU_TAR = Options(_OPTIONS)
BSD_TAR = Options(_OPTIONS + "H L s= T,I=")


@program("tar", "bsdtar", "gnutar")
def tar(run: Invocation) -> None:
    parser = BSD_TAR if run.name == "bsdtar" else GNU_TAR
    options = parser.parse(list(_with_dashes(run.args, parser)))
    if options.has("help", "version"):
        return
    archive = options.value("f") or "-"
    for file in options.values("g") + options.values("index-file") + options.values("volno-file"):
        run.write(file)
    for code in _helpers(options):
        run_helper(run, code)
    if options.has("c", "r", "u"):
        _create(run, options, archive)
    elif options.has("A", "delete"):
        run.edit(archive)
    else:
        if archive != "-":
            run.read(archive)
        packed = archive_at(run, archive)
        if options.has("x") and options.has("to-command"):
            run.execute(["sh", "-c", *options.values("to-command")[-1:]], stdin=Stream(HOLE))
        elif options.has("x") and not options.has("O"):
            _extract(run, options, packed.listing())
        elif options.has("t") and not options.has("v"):
            print_names(run, lambda: _selected(run, options, packed.listing(), options.operands))


def _helpers(options: Parsed) -> Iterator[str]:
    yield from options.values("runs")
    for action in options.values("checkpoint-action"):
        kind, _, code = action.partition("=")
        if kind == "exec":
            is_quoted = code.startswith(("'", '"')) and code.endswith(code[0])  # tar takes one pair of quotes off
            yield code[1:-1] if is_quoted else code
        elif HOLE in kind:
            yield HOLE


def _with_dashes(arguments: list[str], parser: Options) -> Iterator[str]:
    """In `tar xfC a.tar out`, the keys take their values in turn."""
    rest = iter(arguments)
    if arguments and not arguments[0].startswith("-"):
        for key in next(rest):
            yield f"-{key}"
            if parser.needs_value(key):
                yield next(rest, "")
    yield from rest


def _groups(run: Invocation, options: Parsed) -> list[tuple[str, list[str]]]:
    """Each folder with its names: `-C` applies to those after it. With no names at all, only the last folder."""
    folder, groups = ".", dict[str, list[str]]()
    for name, value in options.sequence:
        if name == "C":
            folder = run.path(path_in(folder, value)) or path_in(folder, value)
        elif name in (None, "add-file", "T"):
            groups.setdefault(folder, []).extend(listed_in(run, value) if name == "T" else [value])
    return list(groups.items()) or [(folder, [])]


def _keeper(run: Invocation, options: Parsed) -> Callable[[str], bool]:
    """An exclusion matches any run of a name's parts."""
    patterns = options.values("exclude") + [line for file in options.values("X") for line in listed_in(run, file)]
    tests = [matcher(f"*/{pattern}/*") for pattern in patterns]
    return lambda name: not any(test(f"/{name}/") for test in tests)


def _create(run: Invocation, options: Parsed, archive: str) -> None:
    keep, removes = _keeper(run, options), options.has("remove-files")
    earlier = Packed(list) if options.has("c") or not run.kind(archive) else archive_at(run, archive)
    listings = []
    for folder, names in _groups(run, options):
        for name in names:
            run.read(path_in(folder, name))
            is_needed = removes or run.shell.wants_lists()
            listing = gather(run, folder, name, keep, recursive=not options.has("no-recursion")) if is_needed else None
            listings.append(listing and _renamed(run, options, listing))
            if removes:
                remove_packed(run, folder, name, listing)
    if not is_remote(archive):
        put_archive(run, archive, lambda: [earlier.listing(), *listings])


def _extract(run: Invocation, options: Parsed, listing: Listing) -> None:
    count = options.value("strip-components") or "0"
    for folder, names in _groups(run, options):
        if options.has("one-top-level"):
            stem = os.path.basename(options.value("f") or HOLE).partition(".t")[0]
            folder = path_in(folder, options.value("one-top-level") or stem)
        chosen = _selected(run, options, listing, names + options.values("include"))
        if chosen is None and names and count == "0" and not options.has("transform"):
            for name in names:
                write_unseen(run, path_in(folder, name.replace("*", HOLE)))
            continue
        chosen = _renamed(run, options, chosen) if chosen is not None and count.isdecimal() else None
        stripped = chosen and list(_stripped(chosen, int(count[:9]), options.has("P")))
        unpack(run, stripped, folder, keeps_old=options.has("k"))


def _selected(run: Invocation, options: Parsed, listing: Listing, names: list[str]) -> Listing:
    if listing is None or any(HOLE in name for name in names):
        return None
    keep, start = _keeper(run, options), "*" if options.has("no-anchored") else ""
    tests = [matcher(f"{start}{os.path.normpath(name)}/*") for name in names if os.path.normpath(name) != "."]
    chosen = []
    for member in listing:
        run.shell.budget.check()
        if keep(member.name) and (not tests or any(test(f"{os.path.normpath(member.name)}/") for test in tests)):
            chosen.append(member)
    return chosen


def _renamed(run: Invocation, options: Parsed, listing: list[Member]) -> Listing:
    if not options.has("transform"):
        return None if options.has("s") else listing
    text = "".join(f"{member.name}\n" for member in listing)
    names = (filtered(";".join(options.values("transform")), text, run.shell.budget) or "").splitlines()
    if len(names) != len(listing):
        return None
    return [member._replace(name=name) for member, name in zip(listing, names, strict=True)]


def _stripped(listing: list[Member], count: int, keeps_absolute: bool) -> Iterator[Member]:
    for member in listing:
        parts = (member.name if keeps_absolute else member.name.lstrip("/")).split("/")
        if parts[count:] and (keeps_absolute or ".." not in parts):
            yield member._replace(name="/".join(parts[count:]))
