"""Programs that read the files that they are given, and whose output is left unknown. `cat` is the exception."""

from hookd.model.effects import Action
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import each, program, takes
from hookd.shell.programs.text import printing_to
from hookd.shell.programs.text.narrowing import of_lines, unchanged
from hookd.shell.values import Lazy, Stream

FLAGS = Options()

# Programs that show what is in a file.
VIEWERS = {
    **each("more most zcat gzcat bzcat xzcat zstdcat lz4cat zless zmore", FLAGS),
    **each("bat batcat", Options("l,language= r,line-range= H,highlight-line= style= theme= paging=")),
    **each("hexdump hd", Options("e,format= f,format-file= n,length= s,skip=")),
    **each("expand unexpand", Options("t,tabs=")),
    **each("colrm col envsubst", None),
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
# Programs that show some of a file's lines, chosen by what is in them.
PICKERS = {
    **each("comm diff3 zdiff", FLAGS),
    "join": Options("a= e= j= o= t= v= 1= 2="),
    "strings": Options("n,bytes= t,radix= e,encoding="),
}
# Programs that say something about a file without showing it.
INSPECTORS = {
    **each("md5sum sha1sum sha224sum sha256sum sha384sum sha512sum sum b3sum", FLAGS),
    **each("cksum shasum b2sum", Options("a,algorithm= l,length=")),
    **each("lsattr getfacl namei nm readelf objdump otool size pdfinfo", FLAGS),
    "md5": Options("s="),
    "cmp": Options("i,ignore-initial= n,bytes="),
    "file": Options("e,exclude= f,files-from= F,separator= m,magic-file= P,parameter="),
    "stat": Options("c,format= printf="),
}
_SHOWING_PLAIN_TEXT = frozenset({"more", "most", "less", "bat", "batcat", "nl", "pr", "fold", "expand"})
_SHOWING_INVISIBLES = (*"AeEtTv", "show-all", "show-ends", "show-tabs", "show-nonprinting")


@program("cat")
@takes()
def cat(run: Invocation, options: Parsed) -> None:
    streams = run.inputs(options.operands)
    run.show(streams, None if options.has(*_SHOWING_INVISIBLES) else unchanged)
    if not options.given:
        chunks = [chunk for stream in streams for chunk in _unread(stream)]  # copied, since `cat f >> f` adds to them
        for chunk in chunks:
            run.print(chunk)
    if all(run.kind(operand) for operand in options.operands):
        run.status = True


def _unread(stream: Stream) -> list[Lazy]:
    return [stream.text()] if stream.position else stream.chunks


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
@takes(
    "q,brief C= U= context=? unified=? F,show-function-line= I,ignore-matching-lines= L,label= W,width= x,exclude= "
    "X,exclude-from= S,starting-file= D,ifdef= from-file= to-file= color=? tabsize= line-format= horizon-lines="
)
def diff(run: Invocation, options: Parsed) -> None:
    files = options.operands + options.values("from-file") + options.values("to-file")
    run.inputs(files, Action.SEARCH, shown=not options.has("q"))


@program("sdiff")
@takes("o,output= w,width= I,ignore-matching-lines=")
def sdiff(run: Invocation, options: Parsed) -> None:
    run.inputs(options.operands)
    if merged := options.value("o"):
        run.write(merged)


@program("wc")
@takes("l,lines w,words c,bytes m,chars L,max-line-length files0-from=")
def wc(run: Invocation, options: Parsed) -> None:
    streams = run.inputs(options.operands, shown=False)
    if options.given.keys() == {"l"} and not options.operands:
        run.print_filtered(streams, lambda text: str(text.count("\n")) + "\n")


@program("xmllint")
@takes(
    "o,output= xpath= schema= relaxng= schematron= dtdvalid= encode= path= pattern= pretty= maxmem= noout shell",
    single_dash=True,
)
def xmllint(run: Invocation, options: Parsed) -> None:
    if options.has("shell"):
        run.unknown("its shell can save files", options.operands)
    with printing_to(run, None if options.has("noout") else options.value("o")):
        run.inputs(options.operands, shown=not options.has("noout"))
