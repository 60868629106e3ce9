"""Shells, given a command, a script or their input."""

import shlex

from hookd.shell.invocation import Invocation
from hookd.shell.listing import terminated
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program

SHELL = Options("o= O= rcfile,init-file= noprofile norc", in_order=True)

# The one-letter options of `set` that change what words expand to.
EXPANSION_LETTERS = "afu"


@program("sh", "bash", "zsh", "dash", "ksh", "mksh", "ash")
def shell(run: Invocation) -> None:
    options = _parse(run.args)
    operands = options.operands
    if options.has("version", "help"):
        return
    if options.has("n") or "noexec" in options.values("o"):
        if not options.has("c"):
            run.inputs(operands[:1], shown=False)
    elif options.has("c"):
        if operands:
            run.execute_shell(_prelude(options) + operands[0], operands[1:] or [run.name])
    elif options.has("s") or operands[:1] in ([], ["/dev/stdin"]):
        arguments = operands if options.has("s") else operands[1:]
        piped = run.stdin.text()
        if piped not in run.shell.piped_code:  # An outer shell has read this input already.
            with run.shell.setting(piped_code=(*run.shell.piped_code, piped)):
                run.execute_shell(_prelude(options) + piped, [run.name, *arguments])
    else:
        with run.script(operands[0], operands[1:]) as code:
            if code is not None:
                run.execute_shell(_prelude(options) + code, operands)


def _parse(arguments: list[str]) -> Parsed:
    """`+e` and `+o NAME` switch off what is off already, and a lone `-` ends the options."""
    options = SHELL.parse(arguments)
    while options.before_dashes is None and options.operands and options.operands[0].startswith("+"):
        switches, *rest = options.operands
        run_on = SHELL.parse(rest[switches.lower().count("o") :])
        run_on.given = options.given | run_on.given
        options = run_on
    if options.operands[:1] == ["-"]:
        del options.operands[0]
    return options


def _prelude(options: Parsed) -> str:
    """The commands that have the same effect as the shell's options."""
    settings = [f"set -{letter}" for letter in EXPANSION_LETTERS if options.has(letter)]
    settings += [f"set -o {shlex.quote(name)}" for name in options.values("o")]
    settings += [f"shopt -s {shlex.quote(name)}" for name in options.values("O")]
    return terminated(settings)
