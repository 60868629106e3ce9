"""Programs that read, filter and edit text, and how their output is worked out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.listing import terminated
from hookd.shell.options import Parsed
from hookd.shell.programs.files import text_of
from hookd.shell.values import Stream


def records(text: str, end: str = "\n") -> list[str]:
    return text.removesuffix(end).split(end) if text else []


def line_end(options: Parsed, name: str = "z") -> str:
    """`name` is the option that ends lines with a NUL."""
    return "\0" if options.has(name) else "\n"


def script_and_operands(run: Invocation, options: Parsed, operands: list[str]) -> tuple[str, list[str]]:
    """The script of sed or awk is what `-e` and `-f` give, or else the first operand."""
    if not options.has("e", "f"):
        return "".join(operands[:1]), operands[1:]
    return "\n".join(options.values("e") + [text_of(run, file) for file in options.values("f")]), operands


def is_piped(run: Invocation) -> bool:
    return any(run.stdin.chunks) or bool(run.stdin.producers)


@contextmanager
def printing_to(run: Invocation, spelled: str | None) -> Iterator[None]:
    """What is printed inside goes to a file, if one is named. That file may be one of the inputs."""
    if spelled is None or spelled in ("-", "/dev/stdout"):
        yield
        return
    stdout, run.stdout = run.stdout, Stream()
    yield
    run.write(spelled, run.stdout if run.has_printed else None)
    run.stdout, run.has_printed = stdout, True


def print_selected(
    run: Invocation, streams: Sequence[Stream], select: Callable[[list[str]], list[str] | None], end: str = "\n"
) -> None:
    """For a filter that only drops and reorders lines. Where that cannot be worked out, their folder is still known."""

    def output() -> str:
        lines = [line for stream in streams for line in records(stream.text(), end)]
        run.shell.budget.before_processing(sum(map(len, lines)))
        selected = None if any(HOLE in line for line in lines) else select(lines)
        return terminated(any_of(lines) if selected is None else selected, end)

    run.print(output)


def any_of(lines: list[str]) -> list[str]:
    """A line that stands for any number of these."""
    if len(lines) < 2:
        return lines
    levels = zip(*(line.partition(HOLE)[0].split("/")[:-1] for line in lines), strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    return ["/".join([*shared, HOLE])]
