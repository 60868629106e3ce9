"""The install record, and the files that hookd's entries run."""

import os
import shutil
from collections.abc import Iterator

from hookd import clients
from hookd.clients.checks import REINSTALL, Result, fail, ok, warn
from hookd.clients.outdated import outdated_events
from hookd.model.errors import HookdError
from hookd.model.text import some_of
from hookd.setup.doctor.setup import Setup
from hookd.store.installed import package, record, wrapper
from hookd.store.installed.record import Record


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


def _missing_paths(setup: Setup, installed: Record) -> Iterator[Result]:
    programs = {
        installed.interpreter: "the hooks' interpreter",
        installed.daemon.command[0]: "the daemon's interpreter",
    }
    for path, name in programs.items():
        if not shutil.which(path):
            yield fail(f"{name} {path} is missing, or cannot be run", REINSTALL)
    script = f"{installed.shim_folder}/{record.SHIM_SCRIPT}"
    if not os.path.isfile(script):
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
    for title, added, dropped in outdated_events(installed):
        problem = f"the events registered with {title} are out of date: this version"
        if added:
            yield fail(f"{problem} also needs {some_of(added)}", REINSTALL)
        if dropped:
            yield warn(f"{problem} does not use {some_of(dropped)}", REINSTALL)
    wanted = package.shim_copy(installed.shim_folder, clients.dialects())
    if any(setup.host.files.read_bytes(str(path)) != content for path, content in wanted.items()):
        yield warn("the installed shim differs from this version's", REINSTALL)
