"""Match whole paths against lines in gitignore syntax, in linear time."""

import re
from collections.abc import Sequence

from pathspec import GitIgnoreSpec

# pathspec's expressions stop at a newline, and re2 takes only valid Unicode.
_UNMATCHABLE = re.compile("[\n\ud800-\udfff]")


class Gitignore:
    """Raises `ValueError` for a line that is not valid."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._spec = GitIgnoreSpec.from_lines(lines, backend="re2")

    def ignores(self, path: str, is_folder: bool) -> bool | None:
        """None if no line is about this relative path, or about a folder above it."""
        return self._spec.check_file(_UNMATCHABLE.sub("?", path) + ("/" if is_folder else "")).include
