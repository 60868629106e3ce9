"""What in Claude Code's own files switches hooks off, loses them in a subfolder, or gets a call past them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from hookd.clients.checks import Result, Status, fail, note, ok, warn
from hookd.clients.claude.doctor.setup import MAX_SCRIPT_BYTES, ClientFile, Hook, Setup
from hookd.clients.claude.folders import config_folder
from hookd.clients.claude.settings.faults import SWITCHES, hookless_variables, shell_variables
from hookd.model.paths import upwards
from hookd.model.text import counted, some_of

MAX_CLIENT_STATE_BYTES = 64 << 20

_PROJECT_FOLDER = re.compile(r"\$\{?CLAUDE_PROJECT_DIR\}?")
_HOME = re.compile(r"\$\{?HOME\}?")


def check_settings(setup: Setup) -> Iterator[Result]:
    faults = [fault for file in setup.files for fault in _faults(file, setup)]
    yield from faults or [ok(f"{counted(len(setup.files), 'file')} read: none is invalid or switches hooks off")]
    yield from _folder_trust(setup)


def check_other_hooks(setup: Setup) -> Iterator[Result]:
    yield from _root_only(setup)
    for file in setup.files:
        for hook in file.hooks:
            if hook.event == "PreToolUse" and not hook.is_hookd and _mentions_rewriting(hook, setup):
                yield warn(
                    f"{hook} in {setup.host.show(file.path)} may rewrite a call (`updatedInput`), "
                    "and hookd then sees what runs only afterwards",
                    "Make that hook refuse with a reason, in place of rewriting.",
                )


def _faults(file: ClientFile, setup: Setup) -> Iterator[Result]:
    name = setup.host.show(file.path)
    who = "Ask your administrator to" if file.is_managed else "Edit the file to"
    if file.flaws:
        yield fail(f"in {name}, {some_of(file.flaws)}, so Claude Code drops the whole file", f"{who} mend that.")
    for switch in _switches(file, setup):
        yield fail(f"in {name}, `{switch}` switches hookd off", f"{who} remove `{switch}`.")
    for variable in shell_variables(file.values.get("env")):
        # The user's own may be harmless, and the client ignores a project's HOME.
        status = Status.FAIL if file.source == "project" and variable != "HOME" else Status.WARN
        problem = f"in {name}, `env.{variable}` can keep hookd's entries from running"
        yield Result(status, problem, f"{who} remove `env.{variable}`.")


def _switches(file: ClientFile, setup: Setup) -> Iterator[str]:
    """Only managed settings can restrict hooks to managed ones, or switch managed ones off."""
    disables_all, allows_only_managed = SWITCHES
    managed = [other for other in setup.files if other.is_managed]
    hookd_is_managed = any(other.has_hookd for other in managed)
    is_kept_on = hookd_is_managed or any(other.values.get(disables_all) is False for other in managed)
    if file.values.get(disables_all) is True and (file.is_managed or not is_kept_on):
        yield disables_all
    if file.values.get(allows_only_managed) is True and file.is_managed and not hookd_is_managed:
        yield allows_only_managed
    yield from (f"env.{name}" for name in hookless_variables(file.values.get("env")))


def _folder_trust(setup: Setup) -> Iterator[Result]:
    host = setup.host
    folder = config_folder(host.places) if host.environment.get("CLAUDE_CONFIG_DIR") else host.places.home
    content = host.files.read_bytes(host.files.resolve(".claude.json", folder), MAX_CLIENT_STATE_BYTES)
    with suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):  # the format is the client's own
        projects = json.loads(content or b"")["projects"]
        folders = (*upwards(host.cwd), host.main_checkout(setup.root))
        answers = [projects[folder].get("hasTrustDialogAccepted") for folder in folders if folder in projects]
        if not any(answers):
            yield Result(
                Status.WARN if answers else Status.NOTE,
                "this folder is not trusted in Claude Code, and an interactive session runs no hooks until it is",
                "Start `claude` here, and accept its question.",
            )


def _root_only(setup: Setup) -> Iterator[Result]:
    if not (shared := setup.root_file):
        return
    elsewhere = [hook for file in setup.files if file.path != shared.path for hook in file.hooks]
    name = setup.host.show(shared.path)
    fix = "Start Claude Code at the root, or copy the hook to the root's settings.local.json or your user settings."
    for hook in shared.hooks:
        if hook.is_hookd or hook in elsewhere:
            continue
        if setup.host.cwd == setup.root:
            yield note(f"{hook} is only in the root's {name}, and vanishes in a subfolder", fix)
        else:
            yield warn(f"{hook} is only in the root's {name}, and does not run in this subfolder", fix)


def _mentions_rewriting(hook: Hook, setup: Setup) -> bool:
    """The hook is never run: its command and the files that it names are searched."""
    host = setup.host
    command = _HOME.sub("~", _PROJECT_FOLDER.sub(".", " ".join(hook.words)))
    names = re.sub("[\"']", "", command).split()
    scripts = (host.files.read_bytes(host.resolve(name, host.cwd), MAX_SCRIPT_BYTES) for name in names)
    return "updatedInput" in command or any(b"updatedInput" in script for script in scripts if script)
