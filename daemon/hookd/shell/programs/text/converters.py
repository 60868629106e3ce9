"""Programs that turn one file into another: line endings, keys, documents, images and databases."""

import re
from itertools import pairwise

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.model.paths import name_of
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import derived, exists, output_to, path_in, save

_OPENSSL_OUTPUTS = {"-out", "-keyout", "-writerand", "-certout", "-sess_out", "-keylogfile", "-CAserial"}
_SQL_TEXT = re.compile(r"'[^']*+'|--[^\n]*+")
_SQL_LOOKS = re.compile(
    r"\s*+(?:$|(?:select|explain|values)\b|pragma\b[^=]*$|with\b(?!.*\b(?:insert|update|delete|replace)\b))",
    re.IGNORECASE | re.DOTALL,
)
_SQL_OUTPUT = re.compile(r"(?:\binto\s++|\bwritefile\(\s*+|\battach\s++(?:database\s++)?)'([^']*)'", re.IGNORECASE)


@program("dos2unix", "unix2dos", "mac2unix", "unix2mac")
@takes("n,newfile i,info=? c,convmode= O,to-stdout F,follow-symlink R,replace-symlink help,h version,V")
def dos2unix(run: Invocation, options: Parsed) -> None:
    files = options.operands
    if options.has("i", "O") or not files:
        run.inputs(files, shown=not options.has("i"))
    elif options.has("n"):
        for source, destination in zip(files[::2], files[1::2], strict=False):
            run.read(source)
            run.write(destination, follow=options.has("F"))
    else:
        for file in files:
            if options.has("F", "R") or run.kind(file, follow=False) is not Kind.LINK:
                run.edit(file, follow=options.has("F"))


@program("openssl")
def openssl(run: Invocation) -> None:
    for option, value in pairwise(run.args):
        name, equals, attached = value.partition("=")
        if option in _OPENSSL_OUTPUTS:
            output_to(run, value)
        elif equals and name in _OPENSSL_OUTPUTS:
            output_to(run, attached)
        elif option in ("-in", "-key", "-inkey"):
            run.read(value)


@program("gpg")
@takes(
    "o,output= c,symmetric,e,encrypt,s,sign,store b,detach-sign clearsign,clear-sign dearmor enarmor a,armor "
    "d,decrypt n,dry-run r,recipient= R= u,local-user= default-key= homedir= keyring= passphrase= passphrase-file= "
    "passphrase-fd= pinentry-mode= cipher-algo= digest-algo= keyserver= trust-model= status-fd= z="
)
def gpg(run: Invocation, options: Parsed) -> None:
    for file in options.operands:
        if exists(run, file):
            run.read(file)
    if options.has("n"):
        return
    if output := options.value("o"):
        output_to(run, output)
    elif options.has("c", "b", "clearsign", "dearmor", "enarmor"):
        ending = ".asc" if options.has("a", "clearsign", "enarmor") else ".sig" if options.has("b") else ".gpg"
        for file in options.operands:
            output_to(run, file if file == "-" else derived(file + ending, file))


@program("sqlite3")
@takes("cmd= init= separator= newline= nullvalue= vfs= mmap= maxsize= lookaside=2", single_dash=True)
def sqlite3(run: Invocation, options: Parsed) -> None:
    database, *commands = options.operands or [""]
    is_read_only = options.has("readonly") or "mode=ro" in database
    if database.startswith("file:"):
        database = database.removeprefix("file:").partition("?")[0]
    elif database == ":memory:":
        database = ""
    scripts = [run.contents(file).text() for file in options.values("init")] + options.values("cmd")
    lines = ";\n".join(scripts + (commands or [run.stdin.text()])).split("\n")
    sql = "\n".join(line for line in lines if not line.startswith("."))
    run.shell.budget.before_processing(len(sql))
    writes = [_dot_command(run, line.rstrip(";")) for line in lines if line.startswith(".")]
    writes += [not _SQL_LOOKS.match(statement) for statement in _SQL_TEXT.sub("", sql).split(";")]
    for file in _SQL_OUTPUT.findall(sql):
        run.write(file)
    run.read(database)
    if any(writes) and not is_read_only:
        save(run, database)


def _dot_command(run: Invocation, line: str) -> bool:
    """Follow a command of the sqlite3 shell, and say whether it may change the database."""
    name, _, argument = line.partition(" ")
    last = argument.rpartition(" ")[2].strip("'\"")
    if name in (".shell", ".system") or (name in (".output", ".once") and argument.startswith("|")):
        run.execute_shell(argument.removeprefix("|"))
    elif name in (".output", ".out", ".once", ".backup", ".save", ".clone", ".log") and last != "stdout":
        run.write(last)
    elif name == ".open":
        run.unknown("it opens another database", [last])
    return name in (".import", ".restore", ".read") or HOLE in name


@program("pandoc")
@takes(
    "o,output= log= extract-media= other,f,from,r,read,t,to,w,write,V,variable,M,metadata,c,css,template,"
    "pdf-engine,reference-doc,H,B,A,bibliography,csl,toc-depth,wrap,columns= toc "
    "code,F,filter,L,lua-filter,d,defaults="
)
def pandoc(run: Invocation, options: Parsed) -> None:
    run.inputs(options.operands, shown=not options.has("o"))
    for file in options.values("o") + options.values("log"):
        output_to(run, file)
    for folder in options.values("extract-media"):
        run.change_below(folder)
    if options.has("code"):
        run.unknown("it takes filters or options from other files")


@program("convert", "magick", "mogrify")
def imagemagick(run: Invocation) -> None:
    """The program's options are too many to list, so an input is any word that names a file."""
    tool = run.args[0] if run.name == "magick" and run.args else run.name
    images = [word for word in run.args if run.kind(word) is Kind.FILE]
    for image in images:
        run.read(image)
    if tool == "mogrify":
        given = dict(pairwise(run.args))
        for image in images + [word for word in run.args[-1:] if HOLE in word]:
            result = f"{image.rpartition('.')[0]}.{given['-format']}" if "-format" in given else image
            if "-path" in given:
                result = path_in(given["-path"], name_of(result))
            run.write(derived(result, image))
    elif tool != "identify" and len(run.args) > 1 and not run.args[-1].startswith("-"):
        output_to(run, re.sub(r"^\w+:", "", run.args[-1]))
