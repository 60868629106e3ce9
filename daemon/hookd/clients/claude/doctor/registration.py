"""hookd's entries in Claude Code's settings."""

import shlex
from collections.abc import Iterator

from hookd.clients.checks import REINSTALL, Result, fail, ok, warn
from hookd.clients.claude.doctor.setup import ClientFile, Setup
from hookd.clients.claude.registration import NAME, registered_events
from hookd.clients.claude.settings.faults import expected_entries, faults_of
from hookd.clients.switches import recorded_files
from hookd.model.text import counted, some_of

REGISTER_FOR_USER = "Run `hookd install`, which registers it in your user settings."


def check_hooks(setup: Setup) -> Iterator[Result]:
    if not setup.registering:
        yield _unregistered(setup)
        return
    for file in setup.registering:
        yield _faulty_entries(file, setup) or _registered(file, setup)
    if all(file == setup.root_file for file in setup.registering):
        problem = "hookd is registered only in the repository root's settings, so a subfolder has no guard"
        yield warn(problem, REGISTER_FOR_USER)


def _unregistered(setup: Setup) -> Result:
    show = setup.host.show
    if setup.root_file and setup.root_file.has_hookd:
        problem = f"hookd is registered only in the root's {show(setup.root_file.path)}, which a subfolder ignores"
        return fail(problem, REGISTER_FOR_USER)
    problem = "hookd is not registered in any settings file that a session here can load"
    for path in recorded_files(NAME, setup.host):
        if (file := ClientFile.read(path, "flag", setup.host)) and file.has_hookd:
            hint = f"If you start Claude Code with `--settings {path}`, give doctor that too."
            return fail(problem, f"{REINSTALL} {hint}")
    return fail(problem, REINSTALL)


def _registered(file: ClientFile, setup: Setup) -> Result:
    events = {hook.event for hook in file.hooks if hook.is_hookd}
    return ok(f"registered for {counted(len(events), 'event')} in {setup.host.show(file.path)}")


def _faulty_entries(file: ClientFile, setup: Setup) -> Result | None:
    expected = expected_entries(file.path, file.text, setup.host)
    for event in registered_events(setup.record):
        expected.setdefault(event, [])
    whole_file = {fault.cause for fault in faults_of(file.text, {})}  # the settings check names these
    causes = [fault.cause for fault in faults_of(file.text, expected) if fault.cause not in whole_file]
    if not causes:
        return None
    option = "" if file.source == "user" else f" --settings {shlex.quote(file.path)}"
    return fail(f"in {setup.host.show(file.path)}, {some_of(causes)}", f"Run `hookd install{option}`.")
