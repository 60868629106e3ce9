"""The keys of `[destructive]`."""

import difflib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from msgspec.structs import replace

from hookd.api import Allowance, Decision, Finding, Settings
from hookd.catalogue.entries import destructive_ids
from hookd.model.text import printable


class DestructiveSettings(Settings, frozen=True):
    allow: Allowance[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for pattern in self.allow:
            if not any(fnmatchcase(name, pattern) for name in destructive_ids()):
                near = difflib.get_close_matches(pattern, destructive_ids(), n=1)
                hint = f"Did you mean `{near[0]}`?" if near else "`hookd rules destructive` lists them."
                raise ValueError(f"`allow` holds `{printable(pattern)}`, which matches no id. {hint}")

    def allows(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.allow)

    def checked(self, name: str, findings: Iterable[Finding]) -> Iterator[Finding]:
        """The findings of the check with that id in `checks.toml`. No `allow` lifts a denial."""
        for finding in findings:
            if finding.decision is Decision.DENY:
                yield finding
            elif not self.allows(name):
                yield replace(finding, problem=f"{finding.problem} [{name}]")
