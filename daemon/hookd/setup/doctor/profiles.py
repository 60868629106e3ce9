"""hookd's own settings and their trust, and the ledger that findings go to."""

import os
import stat
from collections.abc import Iterator

from hookd.clients.checks import Result, fail, note, ok, warn
from hookd.config.layers import Layer
from hookd.config.notices import settings_notices
from hookd.config.rules import Plan
from hookd.host import Host
from hookd.model.findings import Audience
from hookd.model.paths import child, name_of, parent, upwards
from hookd.model.text import some_of
from hookd.pipeline.entries import ledger_project
from hookd.store.ledger import FILE_NAME, PROJECT_FOLDER


def check_profiles(layers: tuple[Layer, ...], plan: Plan, host: Host) -> Iterator[Result]:
    notices = list(settings_notices(layers, plan, host))
    for notice in notices:
        if notice.audience is Audience.BOTH:  # a fault in the file
            yield fail(notice.problem, f"Mend the file. {notice.remedy}")
        else:
            yield fail(notice.problem, notice.remedy or "Make the file yours and sound, or remove it.")
    if not layers:
        yield note("there is none here, so only the defaults apply", "`hookd init` writes one.")
    elif not notices:
        yield ok(f"{some_of([host.show(layer.path) for layer in layers])}: sound, and nothing waits for trust")
    yield from _defaults_off(layers, plan, host)
    yield from _local_profiles_in_git(layers, host)


def check_ledger(host: Host) -> Iterator[Result]:
    project, has_ledger = ledger_project(None, host)
    state = host.files.resolve(host.places.state)
    folders = [child(project, PROJECT_FOLDER), state] if has_ledger else [state]
    obstacles = {folder: obstacle for folder in folders if (obstacle := _obstacle(folder, host))}
    for folder, obstacle in obstacles.items():
        problem = f"{host.show(child(folder, FILE_NAME))} cannot be written: {obstacle}"
        outcome = "so those findings are lost" if state in obstacles else "so findings go to the state folder"
        yield fail(f"{problem}, {outcome}", "Move that away, or make it a plain one that you may write.")
    if not obstacles:
        yield ok(f"{host.show(child(folders[0], FILE_NAME))} can be written")


def _defaults_off(layers: tuple[Layer, ...], plan: Plan, host: Host) -> Iterator[Result]:
    on_here = {rule.policy for rule in plan.in_force if rule.policy.default and rule.scope.covers(host.cwd, True, host)}
    for layer in layers:
        for table in layer.document.tables:
            policy = table.policy
            if policy.default and table.settings.action == "off" and policy not in on_here:
                problem = f"the default policy {policy.name} is switched off in {host.show(layer.path)}"
                yield warn(problem, f'Remove `action = "off"` from its {policy.heading} table.')


def _local_profiles_in_git(layers: tuple[Layer, ...], host: Host) -> Iterator[Result]:
    for path in dict.fromkeys(layer.path for layer in layers if layer.is_local and not layer.is_held):
        if host.git.ask(parent(path), "check-ignore", "--", name_of(path)) == "":
            remedy = "List it in .gitignore, and if it is tracked, run `git rm --cached` on it."
            yield warn(f"{host.show(path)} is personal, but git does not ignore it", remedy)


def _obstacle(folder: str, host: Host) -> str | None:
    """What would stop an append to the ledger, found without writing to it."""
    files, ledger = host.files, child(folder, FILE_NAME)
    nearest = next(filter(files.exists, upwards(folder)))
    if not files.is_folder(nearest):
        return f"{host.show(nearest)} is not a plain folder"
    status = files.status(ledger)
    if status and (not stat.S_ISREG(status.st_mode) or status.st_nlink > 1):
        return "it is not a file of its own"
    if status and not os.access(ledger, os.R_OK | os.W_OK):
        return "it is read-only"
    if not status and not os.access(nearest, os.W_OK | os.X_OK):
        return f"{host.show(nearest)} is read-only"
    space = os.statvfs(nearest)
    return "its disk is full" if space.f_blocks and not space.f_bavail else None
