"""Whether a signal would reach hookd's daemon."""

import re

from hookd.api import HOLE, Call, Run
from hookd.catalogue.names import plain_name
from hookd.catalogue.signals import SIGNAL_OPTION
from hookd.model.paths import is_within, name_of, parent
from hookd.shell.options import Options
from hookd.shell.regexes import compile_posix
from hookd.store.installed.own import daemon_pid, own

PGREP = Options(
    "f,full x,exact i,ignore-case v,inverse u,euid,U,uid= F,pidfile= signal= d,delimiter= h,help V,version "
    "narrow,P,parent,g,pgroup,s,session,t,terminal="
)
KILLALL = Options("r,regexp I,ignore-case u,user= s,signal= o,older-than= y,younger-than= l,list V,version")

_HARMLESS_SIGNALS = ("0", "CONT", "SIGCONT")
_SEARCHERS = ("grep", "egrep", "rg", "awk")


def signals_daemon(run: Run, call: Call) -> bool:
    name = plain_name(run.arguments[0])
    signal, words = _split_signal(run.arguments[1:], name)
    if signal in _HARMLESS_SIGNALS:
        return False
    if name == "fuser":
        return any(re.fullmatch("-[a-z]*k[a-z]*|--kill", word) for word in words) and _finds_daemon(run, call)
    if name != "kill":
        return _finds_daemon(run, call)
    if "-l" in run.arguments:
        return False
    pid = daemon_pid(call.host)
    if any(word == "-1" or word.removeprefix("-") == pid for word in words):
        return True
    return any(HOLE in word for word in words) and any(_finds_daemon(other, call) for other in call.runs)


def _split_signal(words: tuple[str, ...], program: str) -> tuple[str, tuple[str, ...]]:
    if words and SIGNAL_OPTION.fullmatch(words[0]):
        return words[0][1:], words[1:]
    if len(words) > 1 and (words[0] == "--signal" or (words[0] in ("-s", "-n") and program in ("kill", "killall"))):
        return words[1], words[2:]
    return "TERM", words


def _finds_daemon(run: Run, call: Call) -> bool:
    """Whether the run selects the daemon or prints its pid. Any search for "hookd" counts."""
    name = plain_name(run.arguments[0])
    words = [word for word in run.arguments[1:] if not SIGNAL_OPTION.fullmatch(word)]
    daemon = own(call.host).daemon
    names, line = ["hookd", name_of(daemon.command[0])], " ".join(daemon.command)
    if name in ("pgrep", "pkill"):
        options = PGREP.parse(words)
        if options.has("narrow", "h", "V"):
            return False
        if options.has("F"):
            return call.host.resolve(options.value("F") or "", run.folder) == daemon.lock
        patterns = [f"^({pattern})$" if options.has("x") else pattern for pattern in options.operands]
        is_found = _matches(patterns, [line] if options.has("f") else names, ignore_case=options.has("i"))
        if not patterns:
            return options.has("u")
        return not is_found if options.has("v") else is_found
    if name in ("killall", "pidof"):
        options = KILLALL.parse(words)
        if options.has("r"):
            return _matches(options.operands, names, ignore_case=options.has("I"))
        return any(name_of(word) in names for word in options.operands) if options.operands else options.has("u")
    if name in _SEARCHERS and "ps" in run.fed_by and "-v" not in words:
        patterns = [word.split("/")[1] if word.startswith("/") else word for word in words if not word.startswith("-")]
        return _matches(patterns[:1], [line], ignore_case="-i" in words)
    if name in ("lsof", "fuser"):
        folders = (daemon.state, *map(parent, own(call.host).sockets))
        return any(is_within(call.host.resolve(word, run.folder), folder) for word in words for folder in folders)
    if name == "systemctl":
        return any(word.startswith("hookd") for word in words)
    return name == "hookd" or any(word.endswith("/hookd/daemon.lock") for word in words)


def _matches(patterns: list[str], texts: list[str], *, ignore_case: bool) -> bool:
    regexes = (compile_posix(pattern, extended=True, ignore_case=ignore_case) for pattern in patterns)
    return any(regex.search(text) for regex in regexes if regex for text in texts)
