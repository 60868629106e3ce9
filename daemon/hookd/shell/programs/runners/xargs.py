"""Programs that run a command for each item of their input: xargs, and the `parallel` of GNU and of moreutils."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed, number
from hookd.shell.parameters import MAX_VALUE_CHARACTERS
from hookd.shell.programs import program, takes
from hookd.shell.programs.files.pathnames import folder_part, name_part
from hookd.shell.programs.text import is_piped, records
from hookd.shell.programs.text.printing import decode_escapes
from hookd.shell.values import Stream, sweep_of, swept

PLACEHOLDERS: dict[str, Callable[[str], str]] = {
    "": str,
    ".": lambda path: os.path.splitext(path)[0],
    "/": name_part,
    "//": folder_part,
    "/.": lambda path: os.path.splitext(name_part(path))[0],
}

_QUOTED = r"""'([^'\n]*+)'|"([^"\n]*+)"|\\(.)"""
_ITEM = re.compile(rf"(?:{_QUOTED}|[^ \t\n])++")
_PLACEHOLDER = re.compile(r"\{([1-9]?)(//|/\.|/|\.|)\}")


def _items(line: str, *, whole: bool) -> list[str]:
    items = [line.lstrip()] if whole else [item[0] for item in _ITEM.finditer(line)]
    return [re.sub(_QUOTED, lambda quoted: "".join(quoted.groups("")), item) for item in items]


def _delimiter(options: Parsed) -> str | None:
    return "\0" if options.has("0") else decode_escapes(options.value("d") or "") or None


def _lines(run: Invocation, stream: Stream, delimiter: str | None, *, whole: bool) -> list[list[str]]:
    """The items of each line."""
    text = stream.text()
    run.shell.budget.before_processing(len(text))
    if delimiter:
        lines = [[item] for item in records(text, delimiter)]
    else:
        lines = [_items(line, whole=whole) for line in records(text) if line.strip(" \t")]
    # An argument ends at its first NUL.
    return [[swept(item.partition("\0")[0], stream.sweep) for item in items] for items in lines]


def _batches(lines: list[list[str]], options: Parsed) -> Iterator[list[str]]:
    if options.has("L", "l"):
        size = number(options.value("L") or options.value("l")) or 1
    else:
        lines = [[item] for items in lines for item in items]
        size = number(options.value("n")) or len(lines) or 1
    for start in range(0, len(lines), size):
        yield [item for items in lines[start : start + size] for item in items]


def _skimmed(run: Invocation, batches: list[list[str]]) -> Iterator[list[str]]:
    """With one item a batch, xargs is a loop like any other."""
    if all(len(batch) == 1 for batch in batches):
        return ([item] for item in run.shell.skimmer.rounds(run.shell, [item for [item] in batches], run.cwd))
    return iter(batches)


def substituted(words: Sequence[str], placeholder: str, item: str) -> list[str]:
    sweep = sweep_of([item])
    if sum(word.count(placeholder) for word in words) * len(item) > MAX_VALUE_CHARACTERS:
        item = HOLE
    return [swept(word.replace(placeholder, item), sweep) if placeholder in word else word for word in words]


@program("xargs", silent=True)
@takes(
    "0,null a,arg-file= d,delimiter= E= e,eof=? I= i,replace=? J= L= l,max-lines=? n,max-args= P,max-procs= "
    "r,no-run-if-empty s,max-chars= R= S= process-slot-var= help version",
    in_order=True,
)
def xargs(run: Invocation, options: Parsed) -> None:
    command = options.operands or ["echo"]
    placeholder = options.value("I") or options.value("i") or ("{}" if options.has("i") else None)
    [stream] = run.inputs([options.value("a") or "-"], shown=False)
    lines = _lines(run, stream, _delimiter(options), whole=placeholder is not None)
    stdin = run.stdin if options.has("a") else Stream()
    if placeholder:
        for item in run.shell.skimmer.rounds(run.shell, [item for [item] in lines], run.cwd):
            words = substituted(command, placeholder, item)
            run.shell.provenance.set_words(run.step, set(words) - set(command), (stream.pipe,))
            run.execute(words, stdin=stdin, sweep=stream.sweep)
    else:
        marker = options.value("J")
        place = command.index(marker) if marker in command else len(command)
        for batch in _skimmed(run, list(_batches(lines, options))) if lines or options.has("r") else [[]]:
            run.shell.provenance.set_words(run.step, batch, (stream.pipe,))
            run.execute([*command[:place], *batch, *command[place + 1 :]], stdin=stdin)
    run.status = None


@program("parallel", silent=True)
@takes(
    "0,null a,arg-file= d,delimiter= I= j,jobs,P,max-procs= n,max-args,N,L= q,quote dry-run,dryrun joblog= halt= "
    "timeout= delay= retries= tagstring= tmpdir= env= load= memfree= block= C,colsep= S,sshlogin= wd,workdir= "
    "results= pipe help version",
    in_order=True,
)
def parallel(run: Invocation, options: Parsed) -> None:
    if options.has("dry-run"):
        run.print(HOLE)
        return
    command, item_lists = _command_and_items(run, options)
    template = (shlex.join if options.has("q") else " ".join)(command).replace(options.value("I") or "{}", "{}")
    if options.has("n", "C", "S", "wd", "results", "pipe") or "{=" in template:
        run.unknown(
            "hookd does not follow these options", [*command, *(item for items in item_lists for item in items)]
        )
        item_lists = [[HOLE]]
    if log := options.value("joblog"):
        run.write(log)
    for items in product(*item_lists):
        with run.shell.setting(sweep=sweep_of(items) or run.shell.sweep, stdin=Stream()):
            run.execute_shell(_job(template, items))
    run.status = None


def _command_and_items(run: Invocation, options: Parsed) -> tuple[list[str], list[list[str]]]:
    def items_in(file: str) -> list[str]:
        [stream] = run.inputs([file], shown=False)
        return [item for [item] in _lines(run, stream, _delimiter(options) or "\n", whole=True)]

    command, item_lists, marker = list[str](), [items_in(file) for file in options.values("a")], ""
    words = options.operands
    if not (item_lists or is_piped(run) or any(word.startswith(":::") for word in words)):  # moreutils
        words = [":::", *words] if options.before_dashes == 0 else [":::" if word == "--" else word for word in words]
    for word in words:
        if word.rstrip("+") in (":::", "::::"):
            marker = word.rstrip("+")
            if marker == ":::":
                item_lists.append([])
        elif marker == "::::":
            item_lists.append(items_in(word))
        else:
            (item_lists[-1] if marker else command).append(word)
    return command, item_lists or ([items_in("-")] if is_piped(run) else [])


def _job(template: str, items: Sequence[str]) -> str:
    def fill(match: re.Match[str]) -> str:
        chosen = items[int(match[1]) - 1 : int(match[1])] if match[1] else items
        return shlex.join(map(PLACEHOLDERS[match[2]], chosen))

    if not template:
        return " ".join(items)
    return _PLACEHOLDER.sub(fill, template if _PLACEHOLDER.search(template) else template + " {}")
