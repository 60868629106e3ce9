"""The files in `.claude/rules`, found and matched as Claude Code does it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from hookd.clients.claude.folders import RULES_FOLDER, config_folder
from hookd.config.patterns import Patterns, can_compile, fault_in
from hookd.host import Host
from hookd.model.paths import child, is_within, parent, relative, upwards

MAX_FRONT_MATTER_CHARACTERS = 20_000
MAX_PATTERNS = 1000

_FRONT_MATTER = re.compile(r"\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_BARE_PATHS = re.compile(r"^paths:[ \t]+([^\s'\"].*?)\r?$", re.MULTILINE)
_LIST_ITEM = re.compile(r"(?:\{[^{}]*+\}|[^,])++")
_BRACES = re.compile(r"\{([^{}]*+)\}")
_COMMENT_BLOCK = re.compile(r"(^```.*?(?:^```|\Z))|^<!--.*?(?:-->\n?|\Z)", re.DOTALL | re.MULTILINE)


class RuleFile(Struct, frozen=True):
    path: str  # the real one, which is what the client reports when it loads the rule
    text: str  # what the model gets


def rules_covering(paths: Iterable[str], start: str, host: Host) -> dict[RuleFile, str]:
    """The rules that load on demand for these files, each with the first file that it covers.

    `start` is the folder that the session started in. A rule with no `paths` counts only below it: the others
    are loaded when the session starts.
    """
    found: dict[RuleFile, str] = {}
    rules_in: dict[str, list[tuple[RuleFile, Patterns | None]]] = {}
    for path in paths:
        for folder, base, confine in _sources(path, start, host):
            if folder not in rules_in:
                rules_in[folder] = list(_rules_in(folder, confine, host))
            for rule, patterns in rules_in[folder]:
                host.budget.check()
                covers = patterns.match(relative(path, base), False) if patterns else not is_within(start, base)
                if covers:
                    found.setdefault(rule, path)
    return found


def scoped_rules_of(project: str, host: Host) -> list[RuleFile]:
    """Those at the project's top that have `paths`."""
    rules = _rules_in(host.files.resolve(RULES_FOLDER, project), project, host)
    return [rule for rule, patterns in rules if patterns]


def _sources(path: str, start: str, host: Host) -> Iterator[tuple[str, str, str]]:
    """Folders of rules, each with where its patterns start and the folder that its symlinks may not leave."""
    own = host.files.resolve("rules", config_folder(host.places))
    if is_within(path, start):
        yield own, start, "/"
    for base in reversed(list(upwards(parent(path)))):
        if is_within(base, start) or is_within(start, base):
            folder = host.files.resolve(RULES_FOLDER, base)
            if folder != own:
                yield folder, base, min(base, start, key=len)


def _rules_in(folder: str, confine: str, host: Host) -> Iterator[tuple[RuleFile, Patterns | None]]:
    files, pending, seen = host.files, [folder], {folder}
    while pending:
        current = pending.pop()
        for name in sorted(files.entries(current)) if files.is_folder(current) else ():
            path = files.resolve(child(current, name))
            if path in seen or not is_within(path, confine):
                continue
            seen.add(path)
            if files.is_folder(path):
                pending.append(path)
            elif name.endswith(".md") and (text := files.read_text(path)):
                body, patterns = _parsed(text, host)
                if body:
                    yield RuleFile(path, body), patterns


def _parsed(text: str, host: Host) -> tuple[str, Patterns | None]:
    patterns = None
    if header := _FRONT_MATTER.match(text):
        host.budget.load("yaml")
        patterns = _patterns(header[1][:MAX_FRONT_MATTER_CHARACTERS])
        text = text[header.end() :]
    return _COMMENT_BLOCK.sub(r"\1", text).strip().encode(errors="replace").decode(), patterns


@lru_cache(maxsize=1024)
def _patterns(front_matter: str) -> Patterns | None:
    """They are gitignore lines that take braces and ignore letter case. None for a rule that is not scoped."""
    written = _paths_value(front_matter)
    entries = [entry for entry in (written if isinstance(written, list) else [written]) if isinstance(entry, str)]
    globs = (glob.strip() for entry in entries for glob in _LIST_ITEM.findall(entry))
    lines = [line.removesuffix("/**") for line in without_braces(list(filter(None, globs)))]
    if set(lines) <= {"**"}:
        return None
    # Unlike hookd's own patterns, one that starts with `./` matches nothing.
    lines = [line for line in lines if not (line.startswith("./") or fault_in(line))]
    return Patterns(lines if can_compile(lines) else [], folds_case=True)


def _paths_value(front_matter: str) -> object:
    """Where the text is no YAML, as with `paths: **/*.ts`, the client tries again with the value in quotes."""
    import yaml

    quoted = _BARE_PATHS.sub(lambda found: "paths: '{}'".format(found[1].replace("'", "''")), front_matter)
    for text in (front_matter, quoted):
        try:
            document = yaml.load(text, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            continue
        return document.get("paths") if isinstance(document, dict) else None
    return None


def without_braces(globs: list[str]) -> list[str]:
    done: list[str] = []
    pending = globs[::-1]
    while pending and len(done) < MAX_PATTERNS:
        glob = pending.pop()
        if braces := _BRACES.search(glob):
            choices = reversed(braces[1].split(","))
            pending += [glob[: braces.start()] + choice.strip() + glob[braces.end() :] for choice in choices]
        else:
            done.append(glob)
    return done
