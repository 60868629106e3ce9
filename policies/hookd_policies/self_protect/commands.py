"""Commands that would lift hookd's rules, stop it, remove it, or start a session without it."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from hookd import clients
from hookd.api import HOLE, Call, Decision, Fetch, Finding, Run
from hookd.catalogue.agents import VARIABLE_PREFIXES
from hookd.catalogue.names import plain_name
from hookd.clients.switches import guarded_clients
from hookd.model.paths import name_of
from hookd.shell.options import Options
from hookd.store.installed.own import UNITS, own

from .processes import signals_daemon
from .reach import LEAVE_IT

FOR_A_PERSON = (
    "unfreeze",
    "pause",
    "allow",
    "trust",
    "undo",
    "forget",
    "mark",
    "stop",
    "restart",
    "serve",
    "install",
    "uninstall",
)
FOR_ANYONE = (
    *("status", "explain", "config", "freeze", "init", "start", "resume"),
    *("doctor", "changes", "diff", "log", "report", "reflect", "audit", "rules", "test"),
)
HARMLESS_TO_UNITS = re.compile("status|show|cat|help|start|enable|unmask|reset-failed|(is|list)-.*")

HOOKD = Options("h,help version dry-run settings= session= since=")
SYSTEMCTL = Options("h,help dry-run p,property= P= s,signal= t,type= n,lines= o,output= M,machine= kill-whom= state=")
INSTALLER = Options("h,help dry-run p,python= directory= project= all")

_PACKAGE = re.compile(r"hookd($|[=<>~!@\[])", re.IGNORECASE)
_WRAPPED = re.compile(rf"(?<![\w.-])hookd +({'|'.join(FOR_A_PERSON)})\b")
_WORD_BREAK = re.compile(r"""[\s'"=:,()]""")
_SOCKET_NAME = "hookd.sock"

# What the command would do, and the usual decision.
Objection = tuple[str, Decision] | None


def before(call: Call) -> Iterator[Finding]:
    for run in call.runs:
        check = _CHECKS.get(plain_name(run.arguments[0], _CHECKS))
        objection = check(run, call) if check else None
        if not objection and "hookd" in (text := " ".join((*run.arguments, run.input or ""))):
            objection = _names_hookd(run, call, text)
        if objection and call.applies_here:
            yield Finding(None, f"`{call.quote(run.arguments)}` {objection[0]}", LEAVE_IT, objection[1])


def unseen_input(call: Call) -> Iterator[Finding]:
    """In some clients the agent can type into a running command, with no event for what it types."""
    name = call.host.client.name
    if name in clients.installable() and call.applies_here:
        for run in filter(clients.switches_of(name).takes_unseen_input, call.runs):
            problem = f"`{call.quote(run.arguments)}` would wait for commands that hookd cannot see"
            yield Finding(None, problem, "Give it the commands as an argument or a heredoc.", Decision.ASK)


def _hookd(run: Run, _call: Call) -> Objection:
    options = HOOKD.parse(run.arguments[1:])
    command, *operands = options.operands or ["status"]
    only_lists = command == "undo" and not (operands or options.has("session", "since"))
    if command in FOR_ANYONE or options.has("h", "version", "dry-run") or only_lists:
        return None
    if command in FOR_A_PERSON:
        return "is for the user to run, not for an agent", Decision.DENY
    return "may be a command that is only for the user", Decision.ASK


def _systemctl(run: Run, _call: Call) -> Objection:
    options = SYSTEMCTL.parse(run.arguments[1:])
    verb, *patterns = options.operands or ["status"]
    if options.has("h", "dry-run") or HARMLESS_TO_UNITS.fullmatch(verb):
        return None
    is_own = any(fnmatchcase(unit, name_of(pattern)) for pattern in patterns for unit in (*UNITS, "hookd"))
    return ("would stop or change hookd's units", Decision.DENY) if is_own else None


def _installer(run: Run, _call: Call) -> Objection:
    options = INSTALLER.parse(run.arguments[1:])
    words = set(options.operands[:3])
    if options.has("h", "dry-run") or "run" in words:
        return None
    takes_all = "uninstall-all" in words or (options.has("all") and "tool" in words)
    if takes_all or any(map(_PACKAGE.match, options.operands)):
        if words & {"uninstall", "uninstall-all", "remove"}:
            return "would uninstall hookd", Decision.DENY
        if words & {"install", "reinstall", "upgrade", "inject"}:
            return "may replace hookd's code", Decision.ASK
    return None


def _signal(run: Run, call: Call) -> Objection:
    if signals_daemon(run, call):
        return "would hit hookd's daemon (name any other process by its pid)", Decision.DENY
    return None


def _agent(run: Run, call: Call) -> Objection:
    program = plain_name(run.arguments[0], _CHECKS)
    for switches in map(clients.switches_of, guarded_clients(call.host)):
        if program in switches.programs:
            for way in switches.ways_of_skipping_hooks(run, call.host, call.results.text):
                return f"would start a session that hookd does not guard, because of {way}", Decision.ASK
    return None


def _names_hookd(run: Run, call: Call, text: str) -> Objection:
    """The objection to a command that mentions hookd, if it is not understood or makes a connection."""
    is_opaque = any(unknown.step == run.step for unknown in call.unknowns)
    connects = any(type(effect) is Fetch and effect.step == run.step for effect in call.effects)
    if (is_opaque or connects) and any(_is_socket(word, run, call) for word in _WORD_BREAK.split(text)):
        return "would talk to hookd's socket, where only its shim and the user's commands belong", Decision.DENY
    is_followed = any(other.step == run.step and plain_name(other.arguments[0]) == "hookd" for other in call.runs)
    if is_opaque and not is_followed and (wrapped := _WRAPPED.search(text)):
        return f"may run `{wrapped[0]}`, which is for the user to run", Decision.ASK
    return None


def _is_socket(word: str, run: Run, call: Call) -> bool:
    if not word.endswith(_SOCKET_NAME):
        return False
    sockets = map(call.host.files.resolve, own(call.host).sockets)
    return word.endswith(f"{HOLE}/hookd/{_SOCKET_NAME}") or call.host.resolve(word, run.folder) in sockets


_CHECKS: dict[str, Callable[[Run, Call], Objection]] = {
    "hookd": _hookd,
    "systemctl": _systemctl,
    **dict.fromkeys(("uv", "pip", "pipx"), _installer),
    **dict.fromkeys(("kill", "pkill", "killall", "fuser"), _signal),
    **dict.fromkeys(VARIABLE_PREFIXES, _agent),
}
