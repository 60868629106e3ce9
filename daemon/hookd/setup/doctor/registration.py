"""hookd's entries in Claude Code's settings, and the files that they name."""

import os
import shlex
import shutil
from collections.abc import Iterator

from hookd.clients.claude.registration import EVENTS, changes_since
from hookd.clients.claude.settings_faults import expected_entries, faults_of
from hookd.model.errors import HookdError
from hookd.model.text import counted, some_of
from hookd.setup.doctor.check import REINSTALL, Result, fail, ok, warn
from hookd.setup.doctor.setup import ClientFile, Setup
from hookd.setup.install import package, record, wrapper
from hookd.setup.install.record import Record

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


def check_install(setup: Setup) -> Iterator[Result]:
    try:
        installed = record.load(setup.host.places)
    except HookdError as error:
        yield fail(str(error).partition(". Run ")[0], REINSTALL)
        return
    if installed is None:
        yield fail("hookd is not installed for this home", REINSTALL)
        return
    faults = [*_missing_paths(setup, installed), *_wrapper_faults(setup, installed), *_outdated_parts(setup, installed)]
    yield from faults or [ok("the interpreter, the shim and the package are in place")]


def _unregistered(setup: Setup) -> Result:
    show = setup.host.show
    if setup.root_file and setup.root_file.has_hookd:
        problem = f"hookd is registered only in the root's {show(setup.root_file.path)}, which a subfolder ignores"
        return fail(problem, REGISTER_FOR_USER)
    problem = "hookd is not registered in any settings file that a session here can load"
    recorded = setup.record.settings_files if setup.record else []
    for path in recorded:
        if (file := ClientFile.read(path, "flag", setup.host)) and file.has_hookd:
            hint = f"If you start Claude Code with `--settings {path}`, give doctor that too."
            return fail(problem, f"{REINSTALL} {hint}")
    return fail(problem, REINSTALL)


def _registered(file: ClientFile, setup: Setup) -> Result:
    events = {hook.event for hook in file.hooks if hook.is_hookd}
    return ok(f"registered for {counted(len(events), 'event')} in {setup.host.show(file.path)}")


def _faulty_entries(file: ClientFile, setup: Setup) -> Result | None:
    expected = expected_entries(file.path, file.text, setup.host)
    for event in setup.record.events if setup.record else EVENTS:
        expected.setdefault(event, [])
    whole_file = {fault.cause for fault in faults_of(file.text, {})}  # the settings check names these
    causes = [fault.cause for fault in faults_of(file.text, expected) if fault.cause not in whole_file]
    if not causes:
        return None
    option = "" if file.source == "user" else f" --settings {shlex.quote(file.path)}"
    return fail(f"in {setup.host.show(file.path)}, {some_of(causes)}", f"Run `hookd install{option}`.")


def _missing_paths(setup: Setup, installed: Record) -> Iterator[Result]:
    programs = {
        installed.interpreter: "the hooks' interpreter",
        installed.daemon.command[0]: "the daemon's interpreter",
    }
    for path, name in programs.items():
        if not shutil.which(path):
            yield fail(f"{name} {path} is missing, or cannot be run", REINSTALL)
    if not os.path.isfile(script := f"{installed.shim_folder}/{record.SHIM_SCRIPT}"):
        yield fail(f"the shim {setup.host.show(script)} is missing", REINSTALL)


def _wrapper_faults(setup: Setup, installed: Record) -> Iterator[Result]:
    path = wrapper.path(setup.host.places)
    name = f"{setup.host.show(str(path))}, which the hooks run,"
    if not installed.has_wrapper:
        yield warn("the entries name this machine's paths, and fail where those are missing", REINSTALL)
    elif not path.is_file():
        yield fail(f"{name} is missing", REINSTALL)
    elif path.read_bytes() != installed.wrapper_script:
        yield fail(f"{name} is not what this install wrote", REINSTALL)


def _outdated_parts(setup: Setup, installed: Record) -> Iterator[Result]:
    added, dropped = changes_since(installed.events)
    if added:
        yield fail(f"the registered events are out of date: this version also needs {some_of(added)}", REINSTALL)
    if dropped:
        yield warn(f"the registered events are out of date: this version does not use {some_of(dropped)}", REINSTALL)
    wanted = package.shim_copy(installed.shim_folder)
    if any(setup.host.files.read_bytes(str(path)) != content for path, content in wanted.items()):
        yield warn("the installed shim differs from this version's", REINSTALL)
