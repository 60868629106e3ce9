"""What the client's own settings already say: its denials as tables, and the hook scripts that a policy replaces."""

import re
from collections.abc import Iterator

from hookd.clients.installer import Denial, UserHook
from hookd.config.patterns import fault_in
from hookd.setup.init.knowledge import knowledge
from hookd.setup.init.tables import Table, frozen
from hookd.setup.init.tasks import Tasks
from hookd.setup.init.tree import Tree

REASON = "The project's settings deny this. Find another way, or ask the user."


def table_for(denial: Denial, tree: Tree, tasks: Tasks, groups: list[Table]) -> Table | None:
    """None if no table says the same. hookd also sees what scripts do, so a table must not stop the project's own."""
    about, words = f"Denied in the client's settings: {denial.text}", list(denial.words)
    named: dict[str, str | bool] = {"name": re.sub(r"[^a-z0-9]+", "-", f"no {denial.text}".lower())[:40].strip("-")}
    named["reason"] = REASON
    if denial.kind in ("edit", "read") and fault_in(words[0]):
        return None
    match denial.kind:
        case "edit":
            table = frozen(about, words, REASON)
            files = set(tree.matching(words))
            shared = [group for group in groups if not group.why_off and files.intersection(tree.matching(group.paths))]
            if not files:
                table.why_off = "it matches none of the project's files, so a build may write there"
            elif files <= {path for group in shared for path in tree.matching(group.paths)}:
                table.why_off = "a table above covers these files, and lets their tools write them"
            table.lists["exclude"] = [path for group in shared for path in group.paths] if not table.why_off else []
        case "read":
            table = Table("[[rule]]", about, {"paths": words}, named | {"effect": "read"})
        case "run":
            table = Table("[[rule]]", about, {"program": words[:1], "args": words[1:]}, named)
            if running := tasks.running_any([" ".join(words), *_with_plain_options(words)]):
                table.why_off = f"`{running[0].commands[0]}` runs that"
        case "fetch":
            table = Table("[[fetch.entries]]", about, {"hosts": words}, {"reason": REASON})
        case "tool":
            table = Table("[[rule]]", about, {"tool": words}, named)
        case _:
            return None
    return table if table.is_sound else None


def _with_plain_options(words: list[str]) -> list[str]:
    """A rule finds options in any order, so for `rm -rf` a task's `rm -fr` counts as well."""
    return [words[0]] if words[1:] and all(word.startswith("-") for word in words[1:]) else []


def policies_replacing(hook: UserHook, tree: Tree) -> Iterator[str]:
    """A guess from the words in the hook's command and scripts."""
    text = "\n".join([hook.command, *map(tree.text, hook.files)])
    for known in knowledge().hooks:
        if hook.moment in known.moments and all(re.search(sign, text, re.IGNORECASE) for sign in known.signs):
            yield known.policy
