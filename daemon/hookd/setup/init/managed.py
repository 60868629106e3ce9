"""Files that a tool manages: lock files, vendored code and migrations."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import dirname, join

from hookd.config.patterns import literal_pattern
from hookd.model.text import some_of
from hookd.setup.init.knowledge import Vendor, knowledge
from hookd.setup.init.tables import Table, frozen
from hookd.setup.init.tasks import Tasks
from hookd.setup.init.tree import Tree


def locks(tree: Tree, tasks: Tasks) -> Iterator[Table]:
    for lock in knowledge().locks:
        if names := [name for name in lock.files if tree.named(name)]:
            paths = (literal_pattern(path, False) for path in tree.named(*names))
            commands = tasks.commands_for(tasks.running(lock.runs))
            others = [command for command in commands if command.split()[0] != lock.manager]
            reason = f"Only {lock.manager} writes this lock file. Change the dependencies with {lock.manager}."
            yield frozen(f"Lock files: {some_of(names)}", paths, reason, [lock.manager, *others])


def vendored_folders(tree: Tree) -> dict[str, Vendor]:
    """Those that a known tool fills. People copy code into the others by hand."""
    found: dict[str, Vendor] = {}
    for vendor in knowledge().vendors:
        for path in tree.named(vendor.sign.rpartition("/")[2]):
            above, name, inside = f"/{path}".partition(f"/{vendor.folder}/")
            if fnmatchcase(inside, vendor.sign):
                found.setdefault((above + name).strip("/"), vendor)
    return found


def vendored(folders: dict[str, Vendor], tasks: Tasks) -> Iterator[Table]:
    for vendor in dict.fromkeys(folders.values()):
        own = [folder for folder in folders if folders[folder] == vendor]
        writers = [*vendor.writers, *tasks.commands_for(tasks.running_any(vendor.writers))]
        reason = f"This is vendored code. Change the dependency, then run `{writers[0]}`."
        yield frozen(f"Vendored code: {some_of(own)}", (literal_pattern(one, True) for one in own), reason, writers)


def migration_folders(tree: Tree) -> list[str]:
    known = knowledge().migrations
    endings = tuple(f"/{name}" for name in known.folders)
    found: dict[str, None] = {}
    for folder, names in tree.folders.items():
        above, _, own_name = folder.rpartition("/")
        for holder, entries in ((folder, names), (above, [own_name])):
            if f"/{holder}".endswith(endings) and any(re.match(known.names, entry) for entry in entries):
                found[holder] = None
    return [folder for folder in found if dirname(folder) not in found]


def migrations(tree: Tree, folders: list[str]) -> Iterator[Table]:
    if not folders:
        return
    reason = "This migration is committed and may have run. Add a new one."
    paths = [literal_pattern(folder, True) for folder in folders]
    table = frozen(f"Committed migrations: {some_of(folders)}", paths, reason)
    inside = tree.without(lambda folder: not join(folder, "").startswith(tuple(f"{one}/" for one in folders)))
    table.lists["exclude"] = [name for name in knowledge().migrations.rewritten if inside.matching([name])]
    table.values["existing-only"] = True
    yield table
