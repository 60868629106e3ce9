"""The files that a formatter's options, ignore files and settings tell it to leave alone."""

from collections.abc import Iterable
from typing import Any

from hookd.model.file_names import TOOL_FOLDERS
from hookd.model.paths import is_within, name_of, parent, relative, upwards
from hookd.shell.invocation import Invocation
from hookd.shell.listing import Rule, last_match, parse_rules
from hookd.shell.options import Parsed
from hookd.shell.programs.formatters.table import FORMATTERS
from hookd.shell.programs.projects import nearest, setting, texts
from hookd.shell.regexes import Regex, compile_regex, matchable


def ruff_settings(run: Invocation, *keys: str) -> tuple[str, Any]:
    """The folder of ruff's settings file, and a value in it."""
    path = nearest(run, ".ruff.toml", "ruff.toml", "pyproject.toml") or "/"
    table = ("tool", "ruff") if name_of(path) == "pyproject.toml" else ()
    return parent(path), setting(run, path, *table, *keys)


class Exclusions:
    def __init__(self, run: Invocation, key: str, options: Parsed, operands: list[str]) -> None:
        spec, here = FORMATTERS[key], run.path(".") or "/"
        self._run = run
        self._rules: list[tuple[str, list[Rule]]] = []
        self._expressions: list[tuple[str, Regex]] = []
        self._includes_named = spec.is_javascript

        ignore_files = [] if options.has("no-ignore") else options.values("ignore-path") or spec.ignore_files.split()
        for name in ignore_files:
            self._add(parent(run.path(name) or "/"), run.contents(name).text().splitlines())
        for name in spec.excludes.split():
            self._add(here, (pattern for listed in options.values(name) for pattern in listed.split(",")))
        if spec.is_javascript:
            self._add(here, (word[1:] for word in operands if word.startswith("!")))
        if key.startswith("golangci-lint") or any(word.endswith("...") for word in operands):
            self._add(here, ["vendor/", "testdata/"])
        if key.startswith("ruff") and not options.has("isolated", "config"):
            self._add_ruff_settings("format" if key == "ruff format" else "lint", options)
        if key == "black":
            self._add_black_settings(here, options)

    def covers(self, path: str, is_folder: bool) -> bool:
        """For an entry that a walk finds, the folders above it being taken."""
        if is_folder and name_of(path) in TOOL_FOLDERS:
            return True
        for base, rules in self._rules:
            if path != base and is_within(path, base):
                rule = last_match(rules, relative(path, base), is_folder)
                if rule and not rule.is_negated:
                    return True
        slash = "/" if is_folder else ""
        return any(regex.search(matchable(f"/{relative(path, base)}{slash}")) for base, regex in self._expressions)

    def covers_named(self, spelled: str) -> bool:
        path = self._run.path(spelled, follow=False) if self._includes_named else None
        above = [entry for entry in upwards(path) if not is_within(self._run.cwd, entry)] if path else []
        return any(self.covers(entry, self._run.files.is_folder(entry)) for entry in above)

    def _add(self, base: str, patterns: Iterable[str]) -> None:
        lines = [line.removeprefix(".") if line.startswith("./") else line for line in map(str.strip, patterns)]
        self._rules.append((base, parse_rules("\n".join(lines), self._run.shell.budget)))

    def _add_ruff_settings(self, section: str, options: Parsed) -> None:
        replaced = [] if options.has("exclude") else [("exclude",)]
        for keys in (*replaced, ("extend-exclude",), (section, "exclude")):
            folder, patterns = ruff_settings(self._run, *keys)
            self._add(folder, texts(patterns))
        self._includes_named = options.has("force-exclude") or ruff_settings(self._run, "force-exclude")[1] is True

    def _add_black_settings(self, here: str, options: Parsed) -> None:
        path = nearest(self._run, "pyproject.toml")
        for name in ("exclude", "extend-exclude", "force-exclude"):
            for pattern in options.values(name) or texts(setting(self._run, path, "tool", "black", name)):
                # A pattern of several lines is verbose. One that re2 cannot compile excludes nothing.
                lines = [line.partition("#")[0].replace(" ", "") for line in pattern.splitlines()]
                if regex := compile_regex("".join(lines) if "\n" in pattern else pattern):
                    self._expressions.append((parent(path) if path else here, regex))
