"""zip, unzip, 7-Zip and cpio."""

import re
from collections.abc import Callable

from hookd.host.archives import Member
from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.model.paths import name_of
from hookd.shell.globs import matcher
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.archives import Listing, Packed, archive_at, gather, put_archive, remove_packed, unpack
from hookd.shell.programs.files import exists, is_declined, listed_in, output_to, path_in
from hookd.shell.programs.runners import run_helper

ZIP = Options(
    "r,R,recurse-paths m,move d,delete j,junk-paths O,out,output-file= b,temp-path= n,suffixes= t,from-date= "
    "P,password= s,split-size= Z,compression-method= T,test unzip-command= help,h version"
)
UNZIP = Options("d= P= O= I=")


def _take_patterns(arguments: list[str], *flags: str) -> tuple[list[str], list[str]]:
    """The other arguments, and the patterns that follow one of `flags` up to the next option."""
    others, patterns, is_taking = list[str](), list[str](), False
    for word in arguments:
        is_taking = word in flags or (is_taking and not word.startswith("-"))
        if word not in flags:
            (patterns if is_taking else others).append(word)
    return others, patterns


def _keeper(included: list[str], excluded: list[str]) -> Callable[[str], bool]:
    wanted = [matcher(pattern.replace(HOLE, "*")) for pattern in included or ["*"]]
    unwanted = [matcher(pattern) for pattern in excluded]
    return lambda name: any(test(name) for test in wanted) and not any(test(name) for test in unwanted)


def _flattened(listing: Listing) -> Listing:
    return listing and [item._replace(name=name_of(item.name)) for item in listing if item.kind is not Kind.FOLDER]


@program("zip")
def zip_files(run: Invocation) -> None:
    arguments, excluded = _take_patterns(run.args, "-x", "--exclude")
    arguments, included = _take_patterns(arguments, "-i", "--include")
    options = ZIP.parse([re.sub(r"^-TT(?=$|=)", "--unzip-command", word) for word in arguments])
    if not options.operands or options.has("help", "version") or "-sf" in arguments or "--show-files" in arguments:
        return
    archive, *names = options.operands
    if "." not in name_of(archive) and archive != "-":
        archive += ".zip"
    if options.has("@"):
        names += listed_in(run, "-")
    if options.has("T") and (code := options.value("unzip-command")):
        run_helper(run, code)
    if options.has("T") and not names:
        run.read(archive)
        return
    earlier = archive_at(run, archive) if exists(run, archive) else Packed(list)
    keep, listings = _keeper(included, excluded), []
    for name in [] if options.has("d") else names:
        run.read(name)
        is_needed = options.has("m") or run.shell.wants_lists()
        found = gather(run, ".", name, lambda _: True, recursive=options.has("r")) if is_needed else None
        found = found and [member for member in found if keep(member.name.removeprefix("./"))]
        listings.append(_flattened(found) if options.has("j") else found)
        if options.has("m"):
            remove_packed(run, ".", name, found)
    put_archive(run, options.value("O") or archive, lambda: [earlier.listing(), *listings])


@program("unzip")
def unzip(run: Invocation) -> None:
    arguments, excluded = _take_patterns(run.args, "-x")
    options = UNZIP.parse(arguments)
    if not options.operands:
        return
    archive, *included = options.operands
    if not exists(run, archive) and exists(run, f"{archive}.zip"):
        archive += ".zip"
    run.read(archive)
    if options.has("l", "v", "t", "p", "c", "z", "Z", "h"):
        return
    keep, listing = _keeper(included, excluded), archive_at(run, archive).listing()
    listing = listing and [_inside(member) for member in listing if keep(member.name)]
    keeps_old = options.has("n") or (not options.has("o") and is_declined(run) and "A" not in run.stdin.text())
    unpack(run, _flattened(listing) if options.has("j") else listing, options.value("d") or ".", keeps_old=keeps_old)


def _inside(member: Member) -> Member:
    """unzip drops the parts of a name that would lead out of the folder."""
    return member._replace(name="/".join(part for part in member.name.split("/") if part not in ("", "..")))


@program("7z", "7za", "7zr", "7zz")
def seven_zip(run: Invocation) -> None:
    words = [word for word in run.args if not word.startswith("-")]
    if len(words) < 2:
        return
    command, archive, *names = words
    if command in ("a", "u", "d", "rn"):
        if "-so" not in run.args:
            run.write(archive)
        removes = "-sdel" in run.args
        for name in names if command in ("a", "u") else []:
            run.read(name)
            if removes:
                run.delete(name, recursive=True)
        return
    run.read(archive)
    if command in ("x", "e") and "-so" not in run.args:
        folder = next((word[2:] for word in run.args if word.startswith("-o")), ".")
        listing = archive_at(run, archive).listing() if archive.endswith((".zip", ".tar")) else None
        unpack(run, _flattened(listing) if command == "e" else listing, folder, keeps_old="-aos" in run.args)


@program("cpio")
@takes(
    "o,create i,extract p,pass-through t,list F,file= O= I= D,directory= H,format= R,owner= E,pattern-file= "
    "C,io-size= to-stdout"
)
def cpio(run: Invocation, options: Parsed) -> None:
    if options.has("o"):
        output_to(run, options.value("O") or options.value("F") or "-")
    elif options.has("p") and options.operands:
        for name in listed_in(run, "-"):
            if not run.is_folder(name):
                run.copy(name, path_in(options.operands[0], name.lstrip("/")), follow=False)
    elif options.has("i") and not options.has("t", "to-stdout"):
        run.change_below(options.value("D") or ".")
