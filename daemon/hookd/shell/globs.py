"""Shell patterns. In a pattern a backslash makes the next character literal."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import re2

from hookd.host.files import Files, Kind
from hookd.shell.regexes import matchable

_SPECIAL = re.compile(r"[\\*?\[\]()|]")
_WILDCARD = re.compile(r"(?:^|[^\\])(?:\\\\)*(?:[*?]|\[.+\]|[@+!]\()", re.DOTALL)
_TOKEN = re.compile(r"\\.|[*?@+]\(|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]]){0,200}+\]|.", re.DOTALL)
_NEGATED = re.compile(r"(.*?)!\(([^()]*)\)(.*)", re.DOTALL)
_GROUP_ENDS = {"*": ")*", "?": ")?", "+": ")+", "@": ")"}

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.dot_nl = True
_OPTIONS.longest_match = True


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def unescape(pattern: str) -> str:
    return re.sub(r"\\(.)", r"\1", pattern, flags=re.DOTALL) if "\\" in pattern else pattern


def has_wildcard(pattern: str) -> bool:
    return _WILDCARD.search(pattern) is not None


def to_regex(pattern: str) -> str:
    parts, ends = [], []
    for token in _TOKEN.findall(pattern):
        if token in ("*", "?"):
            parts.append(".*" if token == "*" else ".")
        elif token[1:] == "(" and token[0] != "\\":
            parts.append("(?:")
            ends.append(_GROUP_ENDS[token[0]])
        elif ends and token in "|)":
            parts.append("|" if token == "|" else ends.pop())
        elif token[0] == "[" and len(token) > 2:
            parts.append("[^" + token[2:] if token[1] == "!" else token)
        else:
            parts.append(re2.escape(token[-1]))
    return "".join(parts + ends)


@lru_cache(maxsize=512)
def matcher(pattern: str, *, ignore_case: bool = False) -> Callable[[str], bool]:
    """A test of whole texts, in linear time. `*` also matches `/` and a leading dot."""
    if negated := _NEGATED.fullmatch(pattern):
        before, inner, after = negated.groups()
        anything, excluded = matcher(f"{before}*{after}"), matcher(f"{before}@({inner}){after}")
        return lambda text: anything(text) and not excluded(text)
    head, star, tail = pattern.partition("*")
    if not ignore_case and not _SPECIAL.search(head + tail):
        if not star:
            return pattern.__eq__
        return lambda text: len(text) >= len(pattern) - 1 and text.startswith(head) and text.endswith(tail)
    try:
        regex = re2.compile(("(?i)" if ignore_case else "") + to_regex(matchable(pattern)), _OPTIONS)
    except re2.error:
        return unescape(pattern).__eq__
    return lambda text: regex.fullmatch(matchable(text)) is not None


def expand(pattern: str, cwd: str, files: Files, options: frozenset[str] = frozenset()) -> list[str]:
    """The existing paths that match, spelled as the shell would. `options` are those of `shopt`."""
    *folders, last = pattern.split("/")
    prefixes = [""]
    for segment in folders:
        if segment == "**" and "globstar" in options:
            prefixes = [found for prefix in prefixes for found in _folders_below(prefix, cwd, files)]
        else:
            prefixes = [f"{path}/" for prefix in prefixes for path in _matches(prefix, segment, cwd, files, options)]
    if last == "**" and "globstar" in options and "zsh" not in options:
        prefixes = [found for prefix in prefixes for found in _folders_below(prefix, cwd, files)]
    paths = (path for prefix in prefixes for path in _matches(prefix, last, cwd, files, options) if path)
    if not last:
        return sorted(path for path in paths if files.is_folder(files.resolve(path, cwd)))
    return sorted(path for path in paths if has_wildcard(last) or files.exists(files.resolve(path, cwd, follow=False)))


def _matches(prefix: str, segment: str, cwd: str, files: Files, options: frozenset[str]) -> Iterator[str]:
    if not has_wildcard(segment):
        yield prefix + unescape(segment)
        return
    matches = matcher(segment, ignore_case="nocaseglob" in options)
    shows_hidden = segment.startswith((".", "\\.")) or "dotglob" in options
    for name in files.entries(files.resolve(prefix or ".", cwd)):
        files.budget.check()
        if (shows_hidden or name[0] != ".") and matches(name):
            yield prefix + name


def _folders_below(prefix: str, cwd: str, files: Files) -> Iterator[str]:
    yield prefix
    for name, kind in files.entries(files.resolve(prefix or ".", cwd)).items():
        if kind is Kind.FOLDER and name[0] != ".":
            yield from _folders_below(f"{prefix}{name}/", cwd, files)
