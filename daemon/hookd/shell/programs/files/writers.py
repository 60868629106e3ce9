"""The core utilities that create, fill, cut and delete files."""

from hookd.host.files import Kind
from hookd.model.effects import HOLE, Action, Cause
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import derived, exists, is_declined, save
from hookd.shell.values import Stream, swept

_DD_OPERANDS_THAT_KEEP_TEXT = {"if", "of", "bs", "status"}


@program("rm", "unlink", silent=True)
@takes("r,R,recursive d,dir f,force v,verbose")
def rm(run: Invocation, options: Parsed) -> None:
    if options.has("i") and not options.has("f") and is_declined(run):
        return
    for operand in options.operands:
        if options.has("r", "d") or run.kind(operand, follow=False) is not Kind.FOLDER:
            run.delete(operand, recursive=options.has("r"))


@program("trash", "trash-put", "rmtrash", silent=True)
@takes("trash-dir=")
def trash(run: Invocation, options: Parsed) -> None:
    run.cause = Cause.TRASH
    for operand in options.operands:
        run.delete(operand, recursive=True)


@program("rmdir", silent=True)
@takes("p,parents")
def rmdir(run: Invocation, options: Parsed) -> None:
    """`rmdir` removes only empty folders, so a name that is not known loses nothing."""
    for operand in options.operands:
        folder = operand.rstrip("/")
        while run.kind(folder, follow=False) is Kind.FOLDER:
            run.delete(folder)
            if not options.has("p") or exists(run, folder):
                break
            folder = folder.rpartition("/")[0].rstrip("/")


@program("shred", silent=True)
@takes("n,iterations= s,size= random-source= u remove=?")
def shred(run: Invocation, options: Parsed) -> None:
    for operand in options.operands:
        run.write(operand)
        if options.has("u", "remove") and not run.is_folder(operand):
            run.delete(operand)


@program("mkdir", silent=True)
@takes("m,mode= p,parents")
def mkdir(run: Invocation, options: Parsed) -> None:
    if options.has("p") or not any(map(run.kind, options.operands)):
        run.status = True
    for operand in options.operands:
        run.make_folder(operand)


@program("mkfifo", "mknod", silent=True)
@takes("m,mode=")
def mkfifo(run: Invocation, options: Parsed) -> None:
    for operand in options.operands[: 1 if run.name == "mknod" else None]:
        if not exists(run, operand):
            run.write(operand)


@program("touch", silent=True)
@takes("d,date= r,reference= t= A= time= c,no-create h,no-dereference")
def touch(run: Invocation, options: Parsed) -> None:
    keeps_modification_time = options.has("a") and not options.has("m")
    for operand in options.operands:
        if exists(run, operand):
            is_changed = not keeps_modification_time
        else:
            is_changed = not options.has("c", "h") or run.path(operand) is None
        if is_changed:
            run.touch(operand, follow=not options.has("h"))


@program("tee", silent=True)
@takes("a,append")
def tee(run: Invocation, options: Parsed) -> None:
    (stream,) = run.inputs([])
    for operand in options.operands:
        run.write(operand, stream.copy(), append=options.has("a"))
    run.print(stream.plain_text() or stream.text)


@program("sponge", silent=True)
@takes()
def sponge(run: Invocation, options: Parsed) -> None:
    (stream,) = run.inputs([], shown=not options.operands)
    if options.operands:
        run.write(options.operands[0], stream.copy(), append=options.has("a"))
    else:
        run.print(stream.text)


@program("truncate", silent=True)
@takes("s,size= r,reference= c,no-create")
def truncate(run: Invocation, options: Parsed) -> None:
    for operand in options.operands:
        if options.has("c") and run.path(operand) and not exists(run, operand):
            continue
        run.write(operand, Stream() if options.value("s") == "0" else None)


@program("fallocate", silent=True)
@takes("l,length= o,offset=")
def fallocate(run: Invocation, options: Parsed) -> None:
    for operand in options.operands:
        save(run, operand)


@program("dd", silent=True)
def dd(run: Invocation) -> None:
    given = {word.partition("=")[0]: derived(word.partition("=")[2], word) for word in run.args}
    if "--help" in given or "--version" in given:
        return
    if any(HOLE in name for name in given):
        run.unknown("one of its operands is not known", run.args)
    (stream,) = run.inputs([given.get("if", "-")], shown="of" not in given)
    content = stream.copy() if given.keys() <= _DD_OPERANDS_THAT_KEEP_TEXT else Stream(HOLE)
    if "of" not in given:
        run.print(content.text)
    elif "notrunc" not in given.get("conv", ""):
        run.write(given["of"], content)
    else:
        save(run, given["of"], append="append" in given.get("oflag", ""))


@program("split", silent=True)
@takes(
    "a,suffix-length= b,bytes= C,line-bytes= l,lines= n,number= t,separator= p= additional-suffix= filter= "
    "numeric-suffixes=? hex-suffixes=?"
)
def split(run: Invocation, options: Parsed) -> None:
    run.inputs(options.operands[:1], shown=False)
    prefix = options.operands[1] if len(options.operands) > 1 else "x"
    if command := options.value("filter"):
        run.execute(["sh", "-c", command], environment={"FILE": prefix + HOLE}, stdin=Stream(HOLE))
    elif "/" in (options.value("n") or "").lstrip("lr/"):  # `-n 2/5` prints one piece
        run.print(HOLE)
    else:
        digit = "0" if options.has("d", "x", "numeric-suffixes", "hex-suffixes") else "a"
        _write_pieces(run, prefix, digit, options.value("a"), options.value("additional-suffix") or "")


@program("csplit")
@takes("f,prefix= b,suffix-format= n,digits=")
def csplit(run: Invocation, options: Parsed) -> None:
    run.inputs(options.operands[:1], shown=False)
    prefix = options.value("f") or "xx"
    if options.has("b"):
        run.write(prefix + HOLE)
    else:
        _write_pieces(run, prefix, "0", options.value("n"), "")


def _write_pieces(run: Invocation, prefix: str, digit: str, width: str | None, ending: str) -> None:
    """The first piece is certain. How many follow is not known, and any may replace a file."""
    length = int(width) if width and width.isdecimal() and len(width) < 3 else 2
    first = prefix + digit * length + ending
    run.write(first)
    start = prefix.rpartition("/")[2]
    folder = prefix.removesuffix(start)
    run.change_below(folder or ".", Action.CREATE)
    is_counter = str.isdecimal if digit == "0" else str.isalpha
    for name in list(run.files.entries(run.path(folder or ".") or HOLE)):
        counter = name[len(start) : len(start) + length]
        if name == start + counter + ending and len(counter) == length and is_counter(counter):
            with run.perhaps():
                run.write(swept(folder + name, run.name))
