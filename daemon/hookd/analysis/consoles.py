"""Whether a program would take its commands from the terminal."""

from functools import cache
from itertools import takewhile

from hookd.catalogue.consoles import Console, consoles
from hookd.catalogue.names import program_of
from hookd.model.effects import Run
from hookd.model.paths import name_of
from hookd.shell.options import Options

_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0", "/dev/tty")


def waits_for_commands(run: Run) -> bool:
    if run.in_background or not run.reads_terminal:
        return False
    return any(_is_interactive(console, run) for console in consoles().get(program_of(run, consoles()), ()))


def _is_interactive(console: Console, run: Run) -> bool:
    options = _parser(console).parse(run.arguments[1:])
    for names in console.subcommand.split():
        if not options.operands or name_of(options.operands.pop(0)) not in names.split("|"):
            return False
    own = {name for name, _ in takewhile(lambda given: given[0] != "last", options.sequence)}
    if own & {"help", "version"}:
        return False
    if "stays" in own:
        return True
    scripts = options.values("file") or options.operands[console.operands :]
    return not options.has("batch", "last") and (not scripts or scripts[0] in _STANDARD_INPUT)


@cache
def _parser(console: Console) -> Options:
    # A script's own options follow its name, but a database's name can stand anywhere.
    in_order = not (console.operands or console.subcommand)
    return Options(f"help version {console.options}", in_order=in_order, single_dash=console.one_dash)
