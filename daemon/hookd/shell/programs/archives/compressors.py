"""gzip and its kin, which turn each file into one with another ending."""

from typing import NamedTuple

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.model.paths import name_of
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import each, program
from hookd.shell.programs.archives import archive_at
from hookd.shell.programs.files import derived, exists, listed_in, members, path_in
from hookd.shell.values import Stream

_SHARED = (
    "c,stdout,to-stdout d,decompress,uncompress z,compress k,keep t,test l,list r,recursive f,force help,h version,V"
)


class Compressor(NamedTuple):
    ending: str
    options: Options
    keeps_input: bool = False


def _compressor(ending: str, spec: str = "", *, keeps_input: bool = False) -> Compressor:
    return Compressor(ending, Options(f"{_SHARED} {spec}"), keeps_input)


_XZ = "S,suffix= format,F= T,threads= C,check= M,memlimit= other,block-size,memlimit-compress,memlimit-decompress="
_ZSTD = "o= rm format= D= T=? M=? B=? trace= patch-from= filelist= output-dir-flat= output-dir-mirror= help,H"
COMPRESSORS = {
    **each("gzip gunzip", _compressor(".gz", "S,suffix=")),
    **each("pigz unpigz", _compressor(".gz", "S,suffix= p,processes= b,blocksize=")),
    **each("bzip2 bunzip2 pbzip2", _compressor(".bz2", "p=? b=? m=?")),
    **each("xz unxz", _compressor(".xz", _XZ)),
    **each("lzma unlzma", _compressor(".lzma", _XZ)),
    **each("compress uncompress", _compressor(".Z", "b=")),
    **each("zstd zstdmt unzstd", _compressor(".zst", _ZSTD, keeps_input=True)),
    "lbzip2": _compressor(".bz2", "n="),
    "lzip": _compressor(".lz", "o,output= b,member-size= m,match-length= s,dictionary-size= S,volume-size="),
    "brotli": _compressor(
        ".br", "o,output= S,suffix= rm,j,s,squash q,quality= w,lgwin= C,comment= D,dictionary=", keeps_input=True
    ),
}
_ENDINGS = tuple({compressor.ending for compressor in COMPRESSORS.values()})
_FORMATS = {"gzip": ".gz", "xz": ".xz", "lzma": ".lzma", "lz4": ".lz4"}
_SHORT_TAR_ENDINGS = (".tgz", ".tbz", ".tbz2", ".txz", ".tzst")


@program(*COMPRESSORS)
def compress(run: Invocation) -> None:
    options = COMPRESSORS[run.name].options.parse(run.args)
    if options.has("help", "version"):
        return
    for listing in options.values("filelist"):
        options.operands += listed_in(run, listing)
    for operand in options.operands or ["-"]:
        if not run.is_folder(operand):
            _convert(run, options, operand)
        elif options.has("r") and (found := members(run, operand)) is not None:
            for name, kind in found.items():
                if kind is Kind.FILE:
                    _convert(run, options, path_in(operand, name))
        elif options.has("r") and not options.has("c", "t", "l"):
            run.change_below(operand)


def _convert(run: Invocation, options: Parsed, file: str) -> None:
    packed, compressor = archive_at(run, file), COMPRESSORS[run.name]
    expands = options.has("d") or (run.name.startswith(("un", "gun", "bun")) and not options.has("z"))
    ending = options.value("S") or _FORMATS.get(options.value("format") or "", compressor.ending)
    if expands and not exists(run, file) and exists(run, file + ending):
        file += ending
    if file != "-":
        run.read(file)
    if options.has("t", "l"):
        return
    if options.has("c") or (file == "-" and not options.has("o")):
        run.print(packed)
        return
    result = options.value("o") or _new_name(file, ending, expands)
    if result is None or (run.kind(file, follow=False) is Kind.LINK and not options.has("f", "o")):
        return
    if folder := options.value("output-dir-flat"):
        result = path_in(folder, name_of(result))
    elif folder := options.value("output-dir-mirror"):
        result = path_in(folder, result.lstrip("/"))
    run.write(derived(result, file), Stream(packed), follow=False)
    if options.has("rm") or not (options.has("k") or compressor.keeps_input):
        run.delete(file)


def _new_name(file: str, ending: str, expands: bool) -> str | None:
    """The name of the output, or None if the program skips a file with such a name."""
    if not expands:
        return None if file.endswith(ending) else file + ending
    if file.endswith(_SHORT_TAR_ENDINGS):
        return file.rpartition(".")[0] + ".tar"
    if file.endswith((ending, HOLE)):
        return file.removesuffix(ending)
    return file.rpartition(".")[0] if file.endswith(_ENDINGS) else None
