"""Programs with no model. Each may be a wrapper: a known one, one that a profile declares, or one that nobody lists."""

import re

from hookd.catalogue.entries import listed_programs
from hookd.catalogue.names import plain_name
from hookd.catalogue.wrappers import declared_for, known_wrappers
from hookd.model.effects import HOLE, Action, Discard, Effect, FileEffect, RemoteEffect, Run
from hookd.shell.invocation import Invocation
from hookd.shell.programs import ANY_OTHER, program
from hookd.shell.programs.runners.described import unwrap

# Beside the catalogue's programs, these may start an irreversible command.
STARTERS = frozenset(
    {"git", "rm", "sh", "bash", "zsh", "sudo", "env", "ssh", "docker", "kubectl", "npx", "bunx", "pnpm", "yarn", "npm"}
    | {"bundle", "uv", "poetry", "psql", "mysql", "mariadb", "sqlite3", "mongosh", "redis-cli"}
)
# Programs whose words are text, or the names of things to look up.
QUOTERS = frozenset(
    {"echo", "printf", "grep", "rg", "man", "which", "help"}
    | {"tldr", "info", "cheat", "howdoi", "explainshell", "logger", "say", "cowsay", "figlet", "banner", "notify-send"}
    | {"wall", "write", "mail", "llm", "sgpt", "ollama", "codex", "gemini", "aider", "task", "todo", "history"}
    | {"apt", "apt-get", "apt-cache", "apk", "dnf", "yum", "pacman", "snap", "choco", "winget", "jj", "hg", "svn"}
)
# Programs whose names are more often another program's subcommand.
COMMON_WORDS = frozenset({"shutdown", "reboot", "halt", "poweroff", "init", "migrate", "console", "security", "env"})

_SHELL_CODE_OPTION = re.compile("-[eilux]*c")
_RECURSIVE_OPTION = re.compile("-[fv]*[rR][fv]*|--recursive")


@program(ANY_OTHER)
def unmodelled(run: Invocation) -> None:
    if unwrap(run, known_wrappers().get(run.name, ())):
        return
    run.unknown("hookd does not know what this program does", run.args)
    unwrap(run, declared_for(run.name, run.shell.wrappers))
    if HOLE in run.name and run.args and _SHELL_CODE_OPTION.fullmatch(run.args[0]):  # as in `$SHELL -c`
        _perhaps_run(run, ["sh", *run.args])
    elif run.name not in QUOTERS and (tail := _tail(run)):
        _perhaps_run(run, tail)


def _tail(run: Invocation) -> list[str]:
    """The words from the first that names a program which may do something irreversible."""
    words = run.args
    if "--" in words and (marked := words[words.index("--") + 1 :]) and _is_starter(marked[0]):
        return marked
    if run.name in listed_programs():  # its words are subcommands, as in `aws s3 rm`
        return []
    for index, word in enumerate(words[:-1]):
        if word in QUOTERS:
            break
        if word == "rm" and not any(map(_RECURSIVE_OPTION.fullmatch, words[index + 1 : index + 3])):
            continue
        if word not in COMMON_WORDS and _is_starter(word):
            return words[index:]
    return []


def _is_starter(word: str) -> bool:
    name = plain_name(word)
    return name in STARTERS or name in listed_programs()


def _perhaps_run(run: Invocation, command: list[str]) -> None:
    """It is only a guess that the command runs, so what could be undone is left to the check after the call."""
    effects = run.shell.effects
    start = len(effects)
    with run.perhaps():
        run.execute(command)
    effects[start:] = filter(_may_be_final, effects[start:])
    run.has_printed, run.status = False, None


def _may_be_final(effect: Effect) -> bool:
    if isinstance(effect, FileEffect):
        return effect.action is Action.DELETE and effect.subtree
    return isinstance(effect, Run | Discard | RemoteEffect)
