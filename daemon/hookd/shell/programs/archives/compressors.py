"""gzip and its kin, which turn each file into one with another ending."""

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.archives import archive_at
from hookd.shell.programs.files import derived, exists, members, path_in
from hookd.shell.values import Stream

_FAMILIES = {
    ".gz": ("gzip pigz", "gunzip unpigz"),
    ".bz2": ("bzip2 pbzip2 lbzip2", "bunzip2"),
    ".xz": ("xz", "unxz"),
    ".lzma": ("lzma", "unlzma"),
    ".lz": ("lzip", ""),
    ".Z": ("compress", "uncompress"),
    ".zst": ("zstd zstdmt", "unzstd"),
    ".br": ("brotli", ""),
}
_ENDINGS = {name: ending for ending, names in _FAMILIES.items() for name in " ".join(names).split()}
_EXPANDERS = {name for _, names in _FAMILIES.values() for name in names.split()}
_KEEP_THEIR_INPUT = (".zst", ".br")
_SHORT_TAR_ENDINGS = (".tgz", ".tbz", ".tbz2", ".txz", ".tzst")


@program(*_ENDINGS)
@takes(
    "c,stdout,to-stdout d,decompress,uncompress k,keep t,test l,list r,recursive f,force S,suffix= o,output= "
    "T,threads= p,processes= F,format= C,check= M,memlimit= D= quality= rm,j help,h version,V"
)
def compress(run: Invocation, options: Parsed) -> None:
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
    packed, family = archive_at(run, file), _ENDINGS[run.name]
    expands = options.has("d") or run.name in _EXPANDERS
    ending = options.value("S") or family
    if expands and not exists(run, file) and exists(run, file + ending):
        file += ending
    run.read(file if file != "-" else "")
    if options.has("t", "l"):
        return
    if options.has("c") or (file == "-" and not options.has("o")):
        run.print(packed)
        return
    result = options.value("o") or _new_name(file, ending, expands)
    if result is None or (run.kind(file, follow=False) is Kind.LINK and not options.has("f", "o")):
        return
    run.write(derived(result, file), Stream(packed), follow=False)
    if options.has("rm") or not (options.has("k") or family in _KEEP_THEIR_INPUT):
        run.delete(file)


def _new_name(file: str, ending: str, expands: bool) -> str | None:
    """None if the program skips a file with such a name."""
    if not expands:
        return None if file.endswith(ending) else file + ending
    if file.endswith(_SHORT_TAR_ENDINGS):
        return file.rpartition(".")[0] + ".tar"
    if file.endswith((ending, HOLE)):
        return file.removesuffix(ending)
    return file.rpartition(".")[0] if file.endswith(tuple(_FAMILIES)) else None
