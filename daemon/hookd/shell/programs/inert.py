"""Programs that change no file. Most print something that cannot be known; a few print what their arguments say."""

import operator

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.listing import terminated
from hookd.shell.options import Parsed, number
from hookd.shell.programs import program, takes

QUIET = "sleep usleep wait sync disown"
PROCESSES = "ps pgrep pidof pstree kill pkill killall lsof fuser top htop jobs bg fg"
MACHINE = (
    "date cal whoami id groups who w users last logname tty uname hostname arch nproc uptime df free vmstat vm_stat "
    "iostat lscpu lsblk lsusb lspci findmnt sw_vers lsb_release getconf getent locale dmesg uuidgen"
)
NETWORK = "dig nslookup host ping traceroute whois netstat ss"
TERMINAL = "tput clear reset stty yes pbcopy pbpaste"
SHELL = "umask ulimit hash rehash dirs times caller compgen complete unalias help"
LOOKUPS = "man apropos whatis whereis bc factor numfmt"

MAX_SEQUENCE = 100  # a loop over a longer one is followed once, with an unknown number
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


@program(*QUIET.split(), silent=True)
def quiet(run: Invocation) -> None:
    run.status = None if run.name == "wait" else True


@program(*f"{PROCESSES} {MACHINE} {NETWORK} {TERMINAL} {SHELL} {LOOKUPS}".split())
def inert(_run: Invocation) -> None:
    """Nothing to record."""


@program("type")
@takes()
def type_(run: Invocation, options: Parsed) -> None:
    if options.has("p", "P"):
        run.execute(["which", *options.operands])


@program("printenv")
@takes()
def printenv(run: Invocation, options: Parsed) -> None:
    if names := options.operands:
        values = [run.cwd if name == "PWD" else run.variable(name) for name in names]
        run.print(terminated(HOLE if value is None else value for value in values))


@program("seq")
@takes("s,separator= f,format= w,equal-width")
def seq(run: Invocation, options: Parsed) -> None:
    match [number(operand) for operand in options.operands]:
        case [int(last)]:
            first, step = 1, 1
        case [int(first), int(last)]:
            step = 1
        case [int(first), int(step), int(last)] if step > 0:
            pass
        case _:
            return
    numbers = range(first, last + 1, step)
    if not options.given and len(numbers) <= MAX_SEQUENCE:
        run.print(terminated(map(str, numbers)))


@program("expr")
def expr(run: Invocation) -> None:
    match run.args:
        case [left, sign, right] if sign in OPERATIONS and None not in (number(left), number(right)):
            run.print(f"{OPERATIONS[sign](int(left), int(right))}\n")
