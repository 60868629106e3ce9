"""The branch, settings and variables that a git subcommand runs with."""

import shlex
from collections.abc import Iterator
from contextlib import suppress

from hookd.catalogue.git_hooks import git_hooks
from hookd.model.effects import HOLE, GitCall
from hookd.shell.git_session import MAX_SETTINGS, setting_key
from hookd.shell.options import Options, number
from hookd.shell.programs.git.command import GitCommand

CONFIG = Options(
    "f,file= blob= t,type= default= comment= value= global system add replace-all unset,unset-all "
    "remove-section,rename-section read,get,get-all,get-regexp,get-urlmatch,get-color,get-colorbool,l,list"
)


def call_of(git: GitCommand) -> GitCall | None:
    """None for a subcommand that neither runs hooks nor changes settings."""
    if git.name != "config" and git.name not in git_hooks().subcommands:
        return None
    shell, checkout = git.run.shell, git.repository.place.checkout
    variables = ((name, git.run.variable(name)) for name in git_hooks().variables)
    return GitCall(
        name=str(git.name),
        args=tuple(map(str, git.args)),
        place=git.place,
        branches=shell.git_session.branches(checkout, git.initial_branch(), shell.doubt),
        configured=tuple(shell.git_session.settings(checkout).items()),
        overrides=overrides_of(git),
        hook_variables=tuple((name, str(value)) for name, value in variables if value),
    )


def overrides_of(git: GitCommand) -> tuple[tuple[str, str], ...]:
    """The settings for this run alone. Later ones win."""
    given = [*_from_environment(git), *git.run.shell.git_session.inherited]
    for option, setting in git.options.sequence:
        key, _, value = setting.partition("=")
        if option == "c":
            given.append((key, value))
        elif option == "config-env":
            given.append((key, git.run.variable(value) or HOLE))
    return tuple((setting_key(key), str(value)) for key, value in given)


def _from_environment(git: GitCommand) -> Iterator[tuple[str, str]]:
    variable = git.run.variable
    for index in range(min(number(variable("GIT_CONFIG_COUNT")) or 0, MAX_SETTINGS)):
        yield variable(f"GIT_CONFIG_KEY_{index}") or "", variable(f"GIT_CONFIG_VALUE_{index}") or ""
    if parameters := variable("GIT_CONFIG_PARAMETERS"):
        with suppress(ValueError):  # git refuses an open quote
            yield from (setting.partition("=")[::2] for setting in shlex.split(parameters))


def setting_changed(args: list[str] | tuple[str, ...]) -> tuple[str, str] | None:
    """The key or section that `git config` changes, and its new value, which is empty for a removal."""
    options = CONFIG.parse(args)
    if options.has("read"):
        return None
    match options.operands:
        case ["get" | "list", *_]:
            return None
        case ["unset" | "remove-section" | "rename-section", key, *_]:
            return setting_key(key), ""
        case [key, *_] if options.has("unset", "remove-section"):
            return setting_key(key), ""
        case ["set", key, value, *_] | [key, value, *_]:
            return setting_key(key), value
    return None


def note_setting(git: GitCommand) -> None:
    """Remember what `git config` stores, for the later parts of the command."""
    if changed := setting_changed(git.args):
        is_users = CONFIG.parse(git.args).has("global", "system")
        git.run.shell.git_session.configure("" if is_users else git.repository.place.checkout, *changed)
