"""Programs that encode and decode. A path can hide behind them."""

import base64
from collections.abc import Callable

from hookd.shell.invocation import Invocation
from hookd.shell.listing import terminated
from hookd.shell.options import Parsed, number
from hookd.shell.programs import program, takes
from hookd.shell.programs.text import printing_to

CODECS: dict[str, tuple[Callable[[bytes], bytes], Callable[[bytes], bytes]]] = {
    "base64": (base64.b64encode, base64.b64decode),
    "base32": (base64.b32encode, base64.b32decode),
}


def _decoded(text: str, decode: Callable[[bytes], bytes]) -> str | None:
    try:
        return decode("".join(text.split()).encode()).decode(errors="surrogateescape")
    except ValueError:
        return None


def _encoded(text: str, encode: Callable[[bytes], bytes], width: int | None) -> str | None:
    try:
        encoded = encode(text.encode(errors="surrogateescape")).decode()
    except ValueError:
        return None
    if not width:
        return None if width is None else encoded
    return terminated(encoded[start : start + width] for start in range(0, len(encoded), width))


@program(*CODECS)
@takes("d,D,decode w,wrap,b,break= o,output= input= i,ignore-garbage")
def base(run: Invocation, options: Parsed) -> None:
    encode, decode = CODECS[run.name]
    width = number(options.value("w") or "76")
    with printing_to(run, options.value("o")):
        streams = run.inputs(options.operands + options.values("input"))
        run.print_filtered(
            streams, lambda text: _decoded(text, decode) if options.has("d") else _encoded(text, encode, width)
        )


@program("xxd")
@takes(
    "r,revert p,ps,plain,postscript rp,pr c,cols= g,groupsize= l,len= n,name= o= s,seek= R= help,h version,v",
    single_dash=True,
)
def xxd(run: Invocation, options: Parsed) -> None:
    source, output, *_ = (*options.operands, None, None)
    # `-r` patches a file that exists, and keeps what lies past the end of the dump.
    patches = options.has("r", "rp") and output is not None and run.kind(output) is not None
    with printing_to(run, output):
        streams = run.inputs([source or "-"])
        if options.given.keys() in ({"r", "p"}, {"rp"}) and not patches:
            run.print_filtered(streams, lambda text: _decoded(text, lambda digits: base64.b16decode(digits, True)))
        elif options.given.keys() == {"p"}:
            run.print_filtered(streams, lambda text: _encoded(text, lambda data: base64.b16encode(data).lower(), 60))


@program("iconv")
@takes("f,from-code= t,to-code= o,output= l,list")
def iconv(run: Invocation, options: Parsed) -> None:
    if not options.has("l"):
        with printing_to(run, options.value("o")):
            run.inputs(options.operands)
