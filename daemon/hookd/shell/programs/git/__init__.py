"""git: its global options and aliases. Each subcommand has a model in one of this package's modules."""

import re
import shlex
from itertools import pairwise, takewhile

from hookd.host.repository import CannotTell, Repository
from hookd.model.effects import HOLE, Cause, GitPlace, Run
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options
from hookd.shell.programs import program
from hookd.shell.programs.files import enter
from hookd.shell.programs.git.command import MODELS, GitCommand
from hookd.shell.programs.git.context import call_of, note_setting, overrides_of

MAX_ALIAS_DEPTH = 10

GLOBAL = Options(
    "C= c= git-dir= work-tree= namespace= config-env= super-prefix= attr-source= help,h version,v", in_order=True
)
_HELP = ("-h", "--help")
_DISCARDING = (
    "reset",
    "clean",
    "checkout",
    "restore",
    "switch",
    "push",
    "branch",
    "stash",
    "gc",
    "filter-repo",
    "rm",
    "mv",
    "worktree",
    "reflog",
    "prune",
    "update-ref",
)
_FLAGS_WITH_HELP = re.compile(r"-[fdxXDqr]*h[fdxXDqr]*")
_FLAG = re.compile(
    r"-[fdxXDqr]+|--(hard|staged|worktree|force|force-with-lease|mirror|delete|discard-changes|all|.*=.*)"
)


@program("git")
def git(run: Invocation) -> None:
    options = GLOBAL.parse(run.args)
    if not options.operands or options.has("help", "version"):
        return
    effect = run.shell.effects[-1]
    assert isinstance(effect, Run)
    run.makes_parents = True
    for folder in options.values("C"):
        enter(run, folder)
    _dispatch(GitCommand(run, options, options.operands[0], options.operands[1:]), effect)


@program("git-filter-repo")
def git_filter_repo(run: Invocation) -> None:
    run.execute(["git", "filter-repo", *run.args])


def _dispatch(command: GitCommand, effect: Run) -> None:
    run, args = command.run, command.args
    run.label = f"git {command.name}"
    run.cause = Cause.GIT_APPLY if command.name == "apply" else Cause.GIT
    if _asks_for_help(command.name, args):
        return
    effect.git = call_of(command)
    if command.name == "config":
        note_setting(command)
    if model := MODELS.get(command.name):
        model(command)
    elif (alias := _alias(command)) and len(run.shell.calls) < MAX_ALIAS_DEPTH and run.label not in run.shell.calls:
        with run.shell.setting(calls=(*run.shell.calls, run.label)):
            _run_alias(command, alias, effect)
    else:
        run.unknown("hookd does not know what this git command does", args)
        run.shell.met_hole |= HOLE in command.name


def _asks_for_help(name: str, args: list[str]) -> bool:
    """Further on, `-h` may be the value of an option, or belong to a command that git runs."""
    if name in _DISCARDING:
        if args and _FLAGS_WITH_HELP.fullmatch(args[0]):
            return True
        for before, word in pairwise(takewhile(lambda word: word != "--", args)):
            if word in _HELP and (not before.startswith("-") or _FLAG.fullmatch(before)):
                return True
    if len(args) == 2 and not args[0].startswith("-"):
        return args[1] in _HELP
    return bool(args) and args[0] in _HELP


def _alias(command: GitCommand) -> str | None:
    key = f"alias.{command.name.lower()}"
    stored = command.run.shell.git_session.settings(command.repository.place.checkout)
    if alias := (stored | dict(overrides_of(command))).get(key):
        return alias
    if HOLE in key:
        return None
    # Outside a repository, the user's own aliases still apply.
    place = command.place or GitPlace("/", "/", "/")
    try:
        return Repository(command.run.shell.host, place).settings().get(key)
    except CannotTell:
        return None


def _run_alias(command: GitCommand, alias: str, effect: Run) -> None:
    run, session = command.run, command.run.shell.git_session
    if alias.startswith("!"):
        code = alias[1:] + (' "$@"' if command.args else "")
        outer, session.inherited = session.inherited, overrides_of(command)
        run.execute_shell(code, ["sh", *command.args], cwd=command.place.checkout if command.place else None)
        session.inherited = outer
        return
    try:
        own = GLOBAL.parse(shlex.split(alias))
    except ValueError:
        return  # git refuses an alias with an open quote
    for setting in own.values("c"):
        command.options.add("c", [setting])
    if words := own.operands:
        _dispatch(GitCommand(run, command.options, words[0], words[1:] + command.args), effect)
