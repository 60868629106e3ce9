"""Which branches of the remote a push changes, by the rules of git-push(1)."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from hookd.api import HOLE
from hookd.host.repository import BRANCHES, Repository
from hookd.model.caching import cached_property
from hookd.model.effects import GitCall
from hookd.shell.options import Parsed

_TRUE = ("true", "yes", "on", "1")
_TO_UPSTREAM = ("upstream", "tracking")


class Push:
    """One push, made with the branch `current` checked out. Git is asked only where the arguments do not decide."""

    def __init__(self, repository: Repository, git: GitCall, options: Parsed, current: str) -> None:
        self._repository = repository
        self._git = git
        self._options = options
        self._current = current

    def branches(self) -> set[str]:
        """Raises `CannotTell`."""
        options, refspecs = self._options, self._options.operands[1:]
        if options.has("d"):
            return self._targets(f":{name}" for name in refspecs)
        if refspecs:
            return self._targets(map(self._completed, _without_tags(refspecs)))
        if options.has("mirror") or self._setting(f"remote.{self._remote}.mirror") in _TRUE:
            return self._local | self._on_remote
        if options.has("all"):
            return self._local | (self._on_remote if options.has("prune") else set())
        if options.has("tags"):
            return set()
        return self._targets(self._configured_refspecs or self._default_refspecs())

    def _default_refspecs(self) -> list[str]:
        mode = self._setting("push.default")
        if mode == "matching":
            return [":"]
        return [] if mode == "nothing" or not self._current else [self._completed(self._current)]

    def _completed(self, refspec: str) -> str:
        """With no colon, the settings may send a branch to another name."""
        name = refspec.lstrip("+").removeprefix("refs/").removeprefix("heads/")
        if ":" in name or name in ("HEAD", "@") or name.startswith("^") or "*" in name or HOLE in name:
            return refspec
        for configured in self._configured_refspecs:
            source, _, target = configured.lstrip("+").partition(":")
            if target and (mapped := _mapped(BRANCHES + name, source, target)):
                return f"{name}:{mapped}"
        if self._setting("push.default") in _TO_UPSTREAM and (upstream := self._setting(f"branch.{name}.merge")):
            return f"{name}:{upstream}"
        return refspec

    def _targets(self, refspecs: Iterable[str]) -> set[str]:
        targets: set[str] = set()
        excluded = []
        for refspec in refspecs:
            if refspec.startswith("^"):
                excluded.append(refspec[1:].removeprefix(BRANCHES))
            else:
                targets.update(self._targets_of(refspec.lstrip("+")))
        return {name for name in targets if not any(fnmatchcase(name, pattern) for pattern in excluded)}

    def _targets_of(self, refspec: str) -> Iterator[str]:
        source, _, target = refspec.partition(":")
        if refspec == ":":
            yield from (self._local & self._on_remote) or self._local
        elif "*" in source:
            target = target or source
            refs = {*self._repository.refs(), *(BRANCHES + name for name in self._local)}
            mapped = [_mapped(ref, source, target) for ref in refs]
            if self._options.has("prune"):
                mapped += (_mapped(BRANCHES + name, target, target) for name in self._on_remote)
            yield from (ref.removeprefix(BRANCHES) for ref in mapped if ref.startswith(BRANCHES))
        elif not target and source in ("HEAD", "@"):
            yield self._current
        elif (name := target or source).startswith((BRANCHES, "heads/")):
            yield name.removeprefix("refs/").removeprefix("heads/")
        elif not name.startswith("refs/") and not self._is_tag(name):
            yield name

    def _is_tag(self, name: str) -> bool:
        return (
            HOLE not in name
            and f"refs/tags/{name}" in self._repository.refs()
            and name not in self._local | self._on_remote
        )

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        return [*self._repository.all_settings(), *self._git.configured, *self._git.overrides]

    def _setting(self, key: str) -> str:
        return next((value for name, value in reversed(self._settings) if name == key), "")

    @cached_property
    def _remote(self) -> str:
        named = self._options.operands[:1] or self._options.values("repo")
        keys = (f"branch.{self._current}.pushremote", "remote.pushdefault", f"branch.{self._current}.remote")
        return named[-1] if named else next(filter(None, map(self._setting, keys)), "origin")

    @cached_property
    def _configured_refspecs(self) -> list[str]:
        return [value for key, value in self._settings if key == f"remote.{self._remote}.push" and value]

    @cached_property
    def _local(self) -> set[str]:
        return self._names_under(BRANCHES) | ({self._current} - {""})

    @cached_property
    def _on_remote(self) -> set[str]:
        """As of the last fetch."""
        return self._names_under(f"refs/remotes/{self._remote}/") - {"HEAD"}

    def _names_under(self, prefix: str) -> set[str]:
        return {ref.removeprefix(prefix) for ref in self._repository.refs() if ref.startswith(prefix)}


def _without_tags(refspecs: Iterable[str]) -> Iterator[str]:
    """`tag NAME` is two words for one tag."""
    words = iter(refspecs)
    for word in words:
        if word == "tag":
            next(words, None)
        else:
            yield word


def _mapped(ref: str, source: str, target: str) -> str:
    """Where the refspec `source:target` sends `ref`. Empty if it does not take it."""
    start, star, end = source.partition("*")
    if not star:
        return target if ref in (source, BRANCHES + source) else ""
    if ref.startswith(start) and ref[len(start) :].endswith(end):
        return target.replace("*", ref[len(start) :].removesuffix(end))
    return ""
