"""Programs that read the files that they are given, and whose output is left unknown. `cat` is the exception."""

from hookd.model.effects import Action
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options
from hookd.shell.programs import program
from hookd.shell.programs.text import printing_to
from hookd.shell.programs.text.narrowing import of_lines, unchanged

FLAGS = Options()
DIFF = Options(
    "q,brief C= U= context=? unified=? F,show-function-line= I,ignore-matching-lines= L,label= W,width= x,exclude= "
    "X,exclude-from= S,starting-file= D,ifdef= from-file= to-file= color=?"
)
SDIFF = Options("o,output= w,width= I,ignore-matching-lines=")
WC = Options("l,lines w,words c,bytes m,chars L,max-line-length files0-from=")
XMLLINT = Options(
    "o,output= xpath= schema= relaxng= schematron= dtdvalid= encode= path= pattern= pretty= maxmem= noout shell",
    single_dash=True,
)

# These show what is in a file.
VIEWERS = {
    **dict.fromkeys(("more", "most", "zcat", "gzcat", "bzcat", "xzcat", "zstdcat", "lz4cat", "zless", "zmore"), FLAGS),
    **dict.fromkeys(("bat", "batcat"), Options("l,language= r,line-range= H,highlight-line= style= theme= paging=")),
    **dict.fromkeys(("hexdump", "hd"), Options("e,format= f,format-file= n,length= s,skip=")),
    **dict.fromkeys(("expand", "unexpand"), Options("t,tabs=")),
    **dict.fromkeys(("colrm", "col", "envsubst"), None),
    "less": Options("b= h= j= p,pattern= P,prompt= t,tag= x,tabs= y= z,window="),
    "nl": Options(
        "b,body-numbering= n,number-format= s,number-separator= v,starting-line-number= w,number-width= "
        "i,line-increment= d= f= h= l="
    ),
    "od": Options("A,address-radix= j,skip-bytes= N,read-bytes= t,format= S= w,width=?"),
    "column": Options("c,output-width= s,separator= o,output-separator= N,table-columns= R,table-right= H,table-hide="),
    "fold": Options("w,width="),
    "fmt": Options("w,width= g,goal= p,prefix="),
    "pr": Options("h,header= l,length= o,indent= w,width= W,page-width= n=? s=? e=?"),
    "paste": Options("d,delimiters="),
    "tsort": FLAGS,
}
# These show some of its lines, chosen by what is in them.
PICKERS = {
    **dict.fromkeys(("comm", "diff3", "zdiff"), FLAGS),
    "join": Options("a= e= j= o= t= v= 1= 2="),
    "strings": Options("n,bytes= t,radix= e,encoding="),
}
# These say something about a file without showing it.
INSPECTORS = {
    **dict.fromkeys(("md5sum", "sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum", "sum", "b3sum"), FLAGS),
    **dict.fromkeys(("cksum", "shasum", "b2sum"), Options("a,algorithm= l,length=")),
    **dict.fromkeys(("lsattr", "getfacl", "namei", "nm", "readelf", "objdump", "otool", "size", "pdfinfo"), FLAGS),
    "md5": Options("s="),
    "cmp": Options("i,ignore-initial= n,bytes="),
    "file": Options("e,exclude= f,files-from= F,separator= m,magic-file= P,parameter="),
    "stat": Options("c,format= printf="),
}
_SHOWING_PLAIN_TEXT = frozenset({"more", "most", "less", "bat", "batcat", "nl", "pr", "fold", "expand"})
_SHOWING_INVISIBLES = (*"AeEtTv", "show-all", "show-ends", "show-tabs", "show-nonprinting")


@program("cat")
def cat(run: Invocation) -> None:
    options = FLAGS.parse(run.args)
    streams = run.inputs(options.operands)
    run.show(streams, None if options.has(*_SHOWING_INVISIBLES) else unchanged)
    if not options.given:
        for chunk in [chunk for stream in streams for chunk in ([stream.text()] if stream.position else stream.chunks)]:
            run.print(chunk)
    if all(run.kind(operand) for operand in options.operands):
        run.status = True


@program(*VIEWERS)
def view(run: Invocation) -> None:
    options = VIEWERS[run.name]  # None for one that reads only its standard input
    streams = run.inputs(options.parse(run.args).operands if options else [])
    run.show(streams, of_lines if run.name in _SHOWING_PLAIN_TEXT else None)


@program(*PICKERS)
def pick(run: Invocation) -> None:
    run.inputs(PICKERS[run.name].parse(run.args).operands, Action.SEARCH)


@program(*INSPECTORS)
def inspect(run: Invocation) -> None:
    run.inputs(INSPECTORS[run.name].parse(run.args).operands, shown=False)


@program("diff", "colordiff")
def diff(run: Invocation) -> None:
    options = DIFF.parse(run.args)
    files = options.operands + options.values("from-file") + options.values("to-file")
    run.inputs(files, Action.SEARCH, shown=not options.has("q"))


@program("sdiff")
def sdiff(run: Invocation) -> None:
    options = SDIFF.parse(run.args)
    run.inputs(options.operands)
    if merged := options.value("o"):
        run.write(merged)


@program("wc")
def wc(run: Invocation) -> None:
    options = WC.parse(run.args)
    streams = run.inputs(options.operands, shown=False)
    if options.given.keys() == {"l"} and not options.operands:
        run.print_filtered(streams, lambda text: str(text.count("\n")) + "\n")


@program("xmllint")
def xmllint(run: Invocation) -> None:
    options = XMLLINT.parse(run.args)
    if options.has("shell"):
        run.unknown("its shell can save files", options.operands)
    with printing_to(run, None if options.has("noout") else options.value("o")):
        run.inputs(options.operands, shown=not options.has("noout"))
