"""The tasks that a project declares for its package manager or task runner."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from posixpath import dirname
from typing import Any, NamedTuple

import yaml

from hookd.setup.init.knowledge import knowledge
from hookd.setup.init.tree import Tree

NODE_MANAGERS = ("pnpm", "yarn", "bun", "npm")
MAX_SCRIPT_BYTES = 1 << 16

# In a writer, a word with a dot or a slash would name a script.
_TASK_NAME = re.compile(r"\w[\w:-]*")
_RECIPE = re.compile(r"(?m)^@?(\w[\w-]*)[^:=\n]*:(?!:?=)(.*)((?:\n(?:[ \t].*)?$)*)")
_VARIABLE = re.compile(r"(?m)^(\w+) *[:?]?= *(.*)")
_VARIABLE_USE = re.compile(r"\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}")
_SHELL_SCRIPT = re.compile(r"(?<![\w./-])[\w./-]+\.sh\b")
_CALL = re.compile(r"\b(?:make|MAKE|just|task|mise|poe|pdm|p?npm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all)\b(.*)")


class Task(NamedTuple):
    name: str
    folder: str
    commands: tuple[str, ...]  # the ways to start it, the usual one first
    code: str
    needs: frozenset[str]  # words among which are the names of the tasks that it starts


class Tasks:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        found = (*self._package_scripts(), *self._recipes(), *self._tables())
        self.all = [task for task in found if _TASK_NAME.fullmatch(task.name)]

    def running(self, command: str) -> list[Task]:
        """Those whose own code runs a command, given as a regular expression."""
        pattern = re.compile(rf"(?m)(?<![\w-])(?:{command})(?![\w-])")
        return [task for task in self.all if pattern.search(task.code)]

    def running_any(self, commands: Iterable[str]) -> list[Task]:
        return self.running("|".join(map(re.escape, commands)) or "(?!)")

    def commands_for(self, tasks: Iterable[Task]) -> list[str]:
        """The commands that start these tasks, directly or through other tasks. Those at the root come first."""
        reached = dict.fromkeys(tasks)
        while True:
            names = {task.name for task in reached}
            callers = [task for task in self.all if task not in reached and not names.isdisjoint(task.needs)]
            if not callers:
                ordered = sorted(reached, key=lambda task: bool(task.folder))
                return list(dict.fromkeys(command for task in ordered for command in task.commands))
            reached |= dict.fromkeys(callers)

    def advice(self, command: str) -> str:
        """Such as "run `make all` in docs"."""
        folder = min((task.folder for task in self.all if command in task.commands), default="")
        return f"run `{command}`" + (f" in {folder}" if folder else "")

    def _package_scripts(self) -> Iterator[Task]:
        locked = (lock.manager for lock in knowledge().locks if set(lock.files) & set(self._tree.folders.get("", ())))
        manager = next((name for name in locked if name in NODE_MANAGERS), "npm")
        runners = ["npm run"] if manager == "npm" else [manager]
        if self._tree.named("turbo.json"):
            runners += ["turbo run", "turbo"]
        for path in self._tree.named("package.json"):
            for name, code in self._table(path, json.loads, "scripts").items():
                task = self._task(name, path, runners, code)
                if name in ("prepare", "postinstall"):
                    task = task._replace(
                        commands=(*task.commands, f"{manager} install", f"{manager} i", f"{manager} add")
                    )
                # `prebuild` and `postbuild` run with `build`.
                yield task._replace(needs=task.needs | {f"pre{name}", f"post{name}"})

    def _recipes(self) -> Iterator[Task]:
        for runner, names in (("make", ("Makefile", "GNUmakefile", "makefile")), ("just", ("justfile", "Justfile"))):
            for path in self._tree.named(*names):
                for name, needs, code in _RECIPE.findall(_with_variables(self._tree.text(path))):
                    yield self._task(name, path, [runner], code, needs)

    def _tables(self) -> Iterator[Task]:
        sources: tuple[tuple[tuple[str, ...], Callable[[str], Any], str, list[str]], ...] = (
            (("Taskfile.yml", "Taskfile.yaml"), yaml.safe_load, "tasks", ["task"]),
            (("mise.toml", ".mise.toml"), tomllib.loads, "tasks", ["mise run"]),
            (("pyproject.toml",), tomllib.loads, "tool.poe.tasks", ["poe"]),
            (("pyproject.toml",), tomllib.loads, "tool.pdm.scripts", ["pdm run"]),
        )
        for names, parse, keys, runners in sources:
            for path in self._tree.named(*names):
                for name, body in self._table(path, parse, keys).items():
                    code = "\n".join(_texts(body))
                    yield self._task(str(name), path, runners, code, " ".join(re.findall(r"(?m)^[\w:-]+$", code)))

    def _task(self, name: str, path: str, runners: list[str], body: object, needs: str = "") -> Task:
        code, folder = str(body), dirname(path)
        scripts = dict.fromkeys(_SHELL_SCRIPT.findall(code))
        code = "\n".join([code, *(self._tree.text(f"./{folder}/{script}", MAX_SCRIPT_BYTES) for script in scripts)])
        words = re.findall(r"[\w:-]+", " ".join([needs, *_CALL.findall(code)]))
        return Task(name, folder, tuple(f"{runner} {name}" for runner in runners), code, frozenset(words))

    def _table(self, path: str, parse: Callable[[str], Any], keys: str) -> dict[Any, Any]:
        """A file that does not parse declares nothing."""
        try:
            value = parse(self._tree.text(path))
        except (ValueError, RecursionError, yaml.YAMLError):
            return {}
        for key in keys.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, dict) else {}


def _with_variables(text: str) -> str:
    values = dict(_VARIABLE.findall(text))
    return _VARIABLE_USE.sub(lambda use: values.get(use[1] or use[2], use[0]), text)


def _texts(body: object) -> Iterator[str]:
    """Each list and table is visited once, since YAML's aliases can repeat one without end."""
    waiting, seen = [body], set()
    for value in waiting:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | dict) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, dict):
                waiting += (item for key, item in value.items() if key not in ("desc", "description", "help"))
            else:
                waiting += value
