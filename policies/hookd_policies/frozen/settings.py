"""The keys of one group of frozen files."""

from hookd.api import Allowance
from hookd.config.patterns import literal_pattern
from hookd.config.schema import GroupSettings, Safeguard


class Settings(GroupSettings, frozen=True):
    writers: Allowance[tuple[str, ...]] = ()
    existing_only: Allowance[bool] = False
    restore: Safeguard = False

    def __post_init__(self) -> None:
        if not all(map(str.strip, self.writers)):
            raise ValueError("`writers` holds an empty entry")

    @property
    def scripts(self) -> list[str]:
        """The words of the writers that may name a script. It need not be the first, as in `python3 scripts/gen.py`."""
        return [word for writer in self.writers for word in writer.split() if "/" in word or "." in word]

    def summary(self) -> str:
        files = "any file" if self.paths is None else ", ".join(self.paths) or "the listed files"
        return f"never change {files}" + (" once committed" if self.existing_only else "")

    def patterns(self) -> tuple[str, ...] | None:
        if not self.paths:
            return self.paths
        own = [script.removeprefix("./") for script in self.scripts if script[0] not in "/~-" and ".." not in script]
        return (*self.paths, *(literal_pattern(script, False) for script in own if script.strip(".")))
