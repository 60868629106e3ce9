"""Patterns that match nothing, where a slightly different one would. Only the user can say which was meant."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from hookd.config.layers import MAX_CACHED, Layer
from hookd.config.patterns import Patterns, fault_in, literal_start
from hookd.config.spelling import below, is_from_home, is_negation, normalized
from hookd.host import Host
from hookd.host.files import Kind
from hookd.model.caching import BoundedDict, cached_property
from hookd.model.file_names import TOOL_FOLDERS
from hookd.model.needs import NeedsFiles, NeedsText
from hookd.model.paths import child, name_of, relative

MAX_ENTRIES = 3000
MAX_SEARCHES = 20  # for one settings file
MIN_TYPO_SIMILARITY = 0.86

_cache = BoundedDict[tuple[Layer, str], list[str]](MAX_CACHED)


def near_miss_warnings(layer: Layer, host: Host, *, afresh: bool = False) -> list[str]:
    """A sentence for each such pattern. The files are searched when the settings change, or with `afresh`."""
    root = layer.root or host.checkout_of(host.cwd)
    if root is None or layer.is_held:
        return []
    found = _cache.get((layer, root))
    if afresh or found is None:
        found = _cache[layer, root] = list(_warnings(layer, _Tree(root, layer.folds_case, host)))
    return found


def _warnings(layer: Layer, tree: "_Tree") -> Iterator[str]:
    needs = [
        (table, need)
        for table in layer.document.tables
        for need in table.settings.needs()
        if table.settings.action != "off" and isinstance(need, NeedsFiles | NeedsText)
    ]
    patterns = dict.fromkeys((table.label, line) for table, need in needs for line in need.patterns)
    searches_left = MAX_SEARCHES
    for label, line in patterns:
        meant = below(tree.root, normalized([line]), tree.host)
        leads_outside = is_from_home(meant[0])
        if is_negation(line) or (leads_outside and layer.root is None) or any(map(tree.is_existing_path, meant)):
            continue
        subject = f"the pattern `{line}` of {label} in {tree.host.show(layer.path)}"
        searches_left -= 1
        if searches_left >= 0 and not tree.first_match(meant) and (near := tree.near_match(meant)):
            yield f"{subject} does not match `{near}`, which it may have been meant for"
        elif layer.root and (leads_outside or tree.looks_absolute(meant[0])):
            yield f"{subject} leads out of that folder, and a profile governs only the files below it"


class _Tree:
    """The nearest entries below a folder."""

    def __init__(self, root: str, folds_case: bool, host: Host) -> None:
        self.root = root
        self.host = host
        self._folds_case = folds_case

    @cached_property
    def _entries(self) -> list[tuple[str, bool]]:
        walk = self.host.files.walk(self.root, lambda folder: name_of(folder) not in TOOL_FOLDERS)
        return [(relative(path, self.root), kind is not Kind.FILE) for path, kind in islice(walk, MAX_ENTRIES)]

    def is_existing_path(self, pattern: str) -> bool:
        """Whether the pattern is the literal path of something, which saves most patterns a search."""
        kind = self.host.files.kind(self.host.files.resolve(pattern.strip("/"), self.root))
        return kind is Kind.FOLDER or (kind is not None and not pattern.endswith("/"))

    def looks_absolute(self, pattern: str) -> bool:
        """Whether the pattern reads as an absolute path, in a home or some other folder that exists."""
        names = literal_start(pattern).split("/")
        if not pattern.startswith("/") or len(names) < 3 or self.host.files.exists(child(self.root, names[0])):
            return False
        return names[0] in ("home", "Users") or self.host.files.exists("/" + "/".join(names[:2]))

    def first_match(self, lines: list[str], *, any_case: bool = False) -> str | None:
        patterns = Patterns([line for line in lines if not fault_in(line)], folds_case=any_case or self._folds_case)
        for name, is_folder in self._entries:
            self.host.budget.check()
            if patterns.match(name, is_folder):
                return f"{name}/" if self.host.files.is_folder(child(self.root, name)) else name
        return None

    def near_match(self, lines: list[str]) -> str | None:
        corrections = [correction for line in lines[:MAX_SEARCHES] for correction in self._corrections(line)]
        return self.first_match(lines, any_case=True) or self.first_match(corrections)

    def _corrections(self, pattern: str) -> Iterator[str]:
        yield pattern.rstrip("/")  # a file taken for a folder
        if not pattern.startswith("/"):
            yield f"**/{pattern}"  # a slash in the middle anchors it
        yield from filter(None, re.split(r"""[,;'"`^$]\s*|\s+(?=\S+/)""", pattern))  # a list, quotes or a regex
        names = pattern.lstrip("/").split("/")
        if is_from_home(pattern) or self.looks_absolute(pattern) or names[0] == name_of(self.root):
            # The project's path on another machine.
            yield from ("/" + "/".join(names[start:]) for start in range(1, len(names)) if names[start].strip("*"))
        yield from self._without_typo(names)

    def _without_typo(self, names: list[str]) -> Iterator[str]:
        folder = self.root
        for index, name in enumerate(names):
            entries = list(islice(self.host.files.entries(folder), MAX_ENTRIES))
            if name not in entries:
                # The next migration's name differs from the last one's in a digit, and is no typo.
                others = [entry for entry in entries if re.findall(r"\d", entry) == re.findall(r"\d", name)]
                for other in get_close_matches(name, others, n=1, cutoff=MIN_TYPO_SIMILARITY):
                    yield "/" + "/".join([*names[:index], other, *names[index + 1 :]])
                return
            folder = child(folder, name)
