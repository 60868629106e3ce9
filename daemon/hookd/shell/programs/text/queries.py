"""jq and yq. Both of the programs called yq are covered: the Go one, and the Python wrapper around jq."""

import json
import re
from typing import Any

from hookd.shell.invocation import Invocation
from hookd.shell.listing import terminated
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes

_SHARED = "arg=2 argjson=2 slurpfile=2 rawfile=2 indent= n,null-input r,raw-output s,slurp help,h version,V "
YQ_COMMANDS = ("e", "eval", "ea", "eval-all")

# A filter that ends in one of these prints no value from the file.
_SUMMARY = re.compile(r"(?:^|\|) {0,9}(?:empty|length|keys|keys_unsorted|type) {0,9}$")
_PATH = re.compile(r"(?:\.[A-Za-z_]\w*+|\.?\[[0-9]{0,9}\])++")


@program("jq", "jaq", "gojq")
@takes(_SHARED + "f,from-file L= args jsonargs")
def jq(run: Invocation, options: Parsed) -> None:
    query, *files = options.operands or ["."]
    if options.has("f"):
        run.read(query)
    for file in options.values("slurpfile")[1::2] + options.values("rawfile")[1::2]:
        run.read(file)
    files = [] if options.has("args", "jsonargs") else files
    if options.has("n") and "input" not in query:
        return
    streams = run.inputs(files, shown=not _SUMMARY.search(query))
    if options.given.keys() == {"r"} and _PATH.fullmatch(query):
        run.print_filtered(streams, lambda text: _strings_at(query, text) if run.shell.wants_lists() else None)


def _strings_at(path: str, document: str) -> str | None:
    try:
        values: list[Any] = [json.loads(document)]
        for key, index in re.findall(r"(\w+)|\[(\d*)\]", path):
            if key or index:
                values = [value[key or int(index)] for value in values]
            else:
                values = [item for value in values for item in (value if type(value) is list else value.values())]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return terminated(values) if all(type(value) is str and value.isprintable() for value in values) else None


@program("yq", "tomlq", "xq")
@takes(
    _SHARED + "i,inplace,in-place I= o,output-format= p,input-format= f,front-matter= from-file= expression= w,width= "
    "split-exp,split-exp-file= other,csv-separator,properties-separator,xml-attribute-prefix,xml-content-name="
)
def yq(run: Invocation, options: Parsed) -> None:
    files = options.operands[1:] if options.operands and options.operands[0] in YQ_COMMANDS else options.operands
    query = options.value("expression") or "."
    if files and not options.has("expression", "from-file") and (files[0] == "." or not run.kind(files[0])):
        query, *files = files
    if options.has("s", "split-exp"):  # in the Python one, -s only slurps
        run.unknown("it may write each result to a file of its own")
    if not options.has("i"):
        run.inputs(files, shown=not _SUMMARY.search(query))
        return
    run.label = f"{run.name} -i"
    # `eval-all` merges its files into the first. Otherwise only the Python one changes the others.
    merges = options.operands[:1] in (["ea"], ["eval-all"])
    for index, file in enumerate(files):
        run.read(file)
        if index == 0 or not merges:
            run.edit(file, certain=index == 0)
