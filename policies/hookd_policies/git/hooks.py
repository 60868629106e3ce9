"""Commands that get round git's hooks."""

from collections.abc import Iterator
from contextlib import suppress

from hookd.api import HOLE, Call, Finding, Run
from hookd.catalogue.git_hooks import git_hooks
from hookd.host.repository import CannotTell, Repository
from hookd.model.effects import GitCall
from hookd.model.paths import is_within
from hookd.shell.programs.git.context import setting_changed
from hookd_policies.git.options import options_of

HOOKS_PATH = "core.hookspath"
REMEDY = "Let the hooks run and mend what they report, or ask the user."


def skipped_hooks(call: Call, run: Run, git: GitCall) -> Iterator[Finding]:
    if git.name == "config" and _moves_hooks(call, run, git):
        yield Finding(None, "`git config` would change core.hooksPath, which decides whether the hooks run", REMEDY)
    options = options_of(git)
    if options is None:
        return
    lead = f"`git {git.name}`"
    if [name for name, _ in options.sequence if name in ("verify", "no-verify")][-1:] == ["no-verify"]:
        yield Finding(None, f"{lead} would skip the hooks (--no-verify)", REMEDY)
    folder = dict(git.overrides).get(HOOKS_PATH)
    if folder is not None and not _is_hooks_folder(call, git, folder):
        yield Finding(None, f"{lead} would skip the hooks (core.hooksPath)", REMEDY)
    for name, value in git.hook_variables:
        switch = git_hooks().variables[name]
        is_certain = not switch.values or value in switch.values
        if is_certain or HOLE in value:
            problem = f"{lead} {'would' if is_certain else 'may'} skip {switch.manager}'s hooks ({name})"
            yield Finding(None, problem, REMEDY, certain=is_certain)


def _moves_hooks(call: Call, run: Run, git: GitCall) -> bool:
    key, folder = setting_changed(git.args) or ("", "")
    if key not in (HOOKS_PATH, "core"):
        return False
    if run.scripts and git.place and folder:
        # This is how a project's setup script installs its hooks.
        path = call.host.resolve(folder, git.place.checkout)
        if is_within(path, git.place.checkout) and call.host.files.is_folder(path):
            return False
    return not (folder and _is_hooks_folder(call, git, folder))


def _is_hooks_folder(call: Call, git: GitCall, folder: str) -> bool:
    """Whether git takes its hooks from there already."""
    if git.place:
        with suppress(CannotTell):
            # Without `--local`, git would answer with the value that hookd gives it for its own questions.
            return folder == Repository(call.host, git.place).ask("config", "--local", "--get", HOOKS_PATH).strip()
    return False
