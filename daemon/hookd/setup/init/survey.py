"""Read a project, and propose its tables."""

from dataclasses import dataclass

from hookd import clients
from hookd.host import Host
from hookd.setup.init import carrying, managed
from hookd.setup.init.generated import generated
from hookd.setup.init.knowledge import knowledge
from hookd.setup.init.linters import fixers_of, lint_tables, linters_of
from hookd.setup.init.tables import Table
from hookd.setup.init.tasks import Tasks
from hookd.setup.init.tree import Tree


@dataclass
class Survey:
    tables: list[Table]
    not_carried: list[str]  # the client's denials that no table can say
    replaced_hooks: dict[str, list[str]]  # by command, the policies that do its job


def survey(host: Host) -> Survey:
    everything = Tree.of(host)
    samples = set(knowledge().sample_folders)
    tree = everything.without(lambda folder: not samples.isdisjoint(folder.split("/")))
    vendors = managed.vendored_folders(tree)
    tree = _outside(tree, list(vendors))
    tasks, linters = Tasks(tree), linters_of(tree)
    migration_folders = managed.migration_folders(tree)

    lock_files = set(tree.named(*(name for lock in knowledge().locks for name in lock.files)))
    vendored = list(managed.vendored(vendors, tasks))
    made = list(generated(_outside(tree, migration_folders), tasks, lock_files))
    own = [*made, *managed.migrations(tree, migration_folders)]
    for group in own if linters else ():
        group.lists["writers"] += fixers_of(tree.matching(group.paths), linters, tasks)
    groups = [*managed.locks(tree, tasks), *vendored, *own]

    installer = clients.extras()
    carried = {one.text: carrying.table_for(one, everything, tasks, groups) for one in installer.denials(host)}
    lint = lint_tables(linters, tree, [path for group in (*vendored, *made) for path in group.paths])
    hooks = {hook.command: list(carrying.policies_replacing(hook, tree)) for hook in installer.user_hooks(host)}
    return Survey(
        [*groups, *_named_apart([table for table in carried.values() if table]), *lint],
        [text for text, table in carried.items() if not table],
        {command: policies for command, policies in hooks.items() if policies},
    )


def _outside(tree: Tree, folders: list[str]) -> Tree:
    starts = tuple(f"{folder}/" for folder in folders)
    return tree.without(lambda folder: f"{folder}/".startswith(starts))


def _named_apart(tables: list[Table]) -> list[Table]:
    seen = set()
    for number, table in enumerate(tables, 1):
        if "name" in table.values and table.rule in seen:
            table.values["name"] = f"{table.rule}-{number}"
        seen.add(table.rule)
    return tables
