"""One run of Python or JavaScript: its arguments, its environment and the modules that it loads."""

import re
import sys
from collections.abc import Sequence

from hookd.model.effects import HOLE
from hookd.model.paths import parent
from hookd.shell.invocation import Invocation
from hookd.shell.scripts import library
from hookd.shell.scripts.evaluator import Evaluator
from hookd.shell.scripts.scopes import Scope
from hookd.shell.scripts.tree import Node, Unreadable
from hookd.shell.scripts.values import Symbol, Value, words

MAX_CODE_CHARACTERS = 1 << 19
MAX_MODULES = 30

_JAVASCRIPT_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", ".json", ".tsx", "/index.js", "/index.ts")


class Process:
    evaluator: Evaluator  # only while code runs: it leads back here, and a cycle would wait for the collector

    def __init__(self, run: Invocation, argv: Sequence[str], *, is_python: bool) -> None:
        self.run: Invocation = run
        self.argv: list[Value] = list(argv)
        self.is_python = is_python
        self.file: str | None = None  # the module that is loading
        self.search_path: list[Value] = []
        self._modules: dict[str, Value] = {}
        self._unreported: list[str] = []  # the code so far, less what `give_up` has already handed on
        run.state = run.state.child()

    def start(self, code: str, file: str | None = None) -> None:
        self.search_path.append(parent(file) if file else self.run.cwd)
        self.search_path += filter(None, (self.run.variable("PYTHONPATH") or "").split(":"))
        self.evaluator = Evaluator(self)
        self._load(code, file, "__main__")
        del self.evaluator

    def evaluate(self, code: str, scope: Scope) -> Value:
        self._unreported.append(code)
        try:
            return self.evaluator.evaluate_in(scope, self._lower(code))
        except Unreadable as error:
            self.give_up(f"its code {'is not known' if HOLE in code else error}")
            return HOLE

    def give_up(self, reason: str) -> None:
        """Any word of the code or the arguments may then be a path that changes."""
        if self._unreported:
            spelled = re.findall(r"[^\s'\"`(),;=\[\]{}]+", " ".join(self._unreported))
            self._unreported.clear()
            self.run.unknown(reason, [*dict.fromkeys(word for word in spelled if word.strip("./")), *self.run.args])

    def variable(self, name: str) -> str | None:
        if name == "PWD":
            return self.run.state.cwd
        if (value := self.run.variable(name)) is not None:
            return value
        return None if self.run.shell.unset_variable() is None else HOLE

    def module(self, name: str) -> Value:
        """A file of the project is followed. Anything else is a library."""
        paths = map(self.run.path, self._candidates(name))
        path = next((path for path in paths if path and self.run.files.is_file(path)), None)
        if path is None or len(self._modules) >= MAX_MODULES or self.evaluator.is_spent:
            return Symbol(library.canonical(name.lstrip("./") or HOLE))
        if path.endswith(".json"):
            self.run.read(path)
            return library.call(self, "JSON.parse", [library.contents(self, path)], {})
        if path not in self._modules:
            self._modules[path] = HOLE
            with self.run.script(path, self.run.args) as code:
                self._modules[path] = HOLE if code is None else self._load(code, path, name)
        return self._modules[path]

    def _candidates(self, name: str) -> list[str]:
        here = parent(self.file) if self.file else self.run.cwd
        return self._python_files(name, here) if self.is_python else _javascript_files(name, here)

    def _python_files(self, name: str, here: str) -> list[str]:
        if name.partition(".")[0] in sys.stdlib_module_names:
            return []
        stem = name.lstrip(".")
        dots = len(name) - len(stem)
        folders = [here + "/.." * (dots - 1)] if dots else words(self.search_path)
        return [f"{folder}/{stem.replace('.', '/')}{end}" for folder in folders for end in (".py", "/__init__.py")]

    def _load(self, code: str, file: str | None, name: str) -> Value:
        exports: dict[str, Value] = {}
        module: dict[str, Value] = {"exports": exports}
        path, folder = file or HOLE, parent(file) if file else self.run.cwd
        meta = {"url": f"file://{path}", "filename": path, "path": path, "dirname": folder, "dir": folder}
        variables: dict[str, Value] = {"__name__": name, "__file__": path}
        if not self.is_python:
            variables = {"__filename": path, "__dirname": folder, "import.meta": meta, "module": module, **module}
        outer, self.file = self.file, file
        self.evaluate(code, Scope(variables))
        self.file = outer
        return variables if module["exports"] is exports and not exports else module["exports"]

    def _lower(self, code: str) -> Node:
        if len(code) > MAX_CODE_CHARACTERS:
            raise Unreadable("is too long to follow")
        budget = self.run.shell.budget
        budget.before_processing(len(code))
        if self.is_python:
            from hookd.shell.scripts import python

            return python.lower(code, budget)
        from hookd.shell.scripts import javascript

        return javascript.lower(code, self.file or "", budget)


def _javascript_files(name: str, here: str) -> list[str]:
    if not name.startswith((".", "/")):
        return []
    stem = name if name.startswith("/") else f"{here}/{name}"
    return [*(stem + ending for ending in _JAVASCRIPT_ENDINGS), stem.removesuffix(".js") + ".ts"]


library.functions()  # with this module, and not within some call's budget
