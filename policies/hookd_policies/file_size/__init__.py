"""Keep files short enough to review: report one that a call leaves over the limit.

    [file-size]
    max-lines = 400
    growth-only = true

Replies after any edit that leaves a file with 401 lines or more, and names its largest parts. A file of 400 lines
passes. So do lock files, data (JSON, YAML, CSV, XML, SVG, snapshots, logs), vendored and generated files, a file
that is only moved, copied or restored by git, and anything over 4 MiB.

`paths` (all text files) says where, and `max-lines` (400) is the limit. With `growth-only` (false), an edit passes
unless it makes the file longer. `include` (none) lists files that count although they look like data or generated.
"""

import re
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from hookd.api import Allowance, Call, Finding, Moment, PathSettings, WrittenFile, policy
from hookd.engine.written import count_lines
from hookd.model.file_names import NOT_HANDWRITTEN_FOLDERS
from hookd_policies.file_size.sections import largest_sections

_NOT_WRITTEN_BY_HAND = re.compile(
    r"\.(lock|lockfile|sum|json[lc5]?|ndjson|geojson|ya?ml|[ct]sv|xml|plist|svg|snap|golden|log|out|dat|map|ipynb"
    r"|pot?|patch|diff|pem|pbxproj|min\.js|min\.css|pb\.go)$|_pb2(_grpc)?\.pyi?$|[._]gen(erated)?\.\w+$"
    rf"|(^|/)((LICEN[CS]E|COPYING|CHANGELOG)(\.md|\.txt)?$|({'|'.join(NOT_HANDWRITTEN_FOLDERS)})/)"
)
_GENERATED_MARK = re.compile(
    r"(?im)^\W*(@generated\b|.*\bgenerated\b.*\bdo not edit|(this file \w+ )?auto\S*\s?generated)"
)
MARK_CHARACTERS = 1000


class Settings(PathSettings, frozen=True):
    max_lines: Allowance[Annotated[int, Meta(ge=1)]] = 400
    growth_only: Allowance[bool] = False
    include: tuple[str, ...] = ()

    def summary(self) -> str:
        return f"{self.max_lines} lines at most"


@policy("file-size", at=Moment.AFTER_CALL)
def file_size(call: Call, settings: Settings) -> Iterator[Finding]:
    files = [file for file in call.written_files() if _is_too_long(file, settings) and _counts(file, call, settings)]
    if not files:
        return
    longest = max(files, key=lambda file: file.line_count)
    others = tuple(file.path for file in files if file is not longest)
    problem = f"{call.show(longest.path)} now has {longest.line_count} lines, over the limit of {settings.max_lines}"
    remedy = f"Move at least {longest.line_count - settings.max_lines} of its lines to another file, split by concern."
    if sections := largest_sections(longest.path, longest.new, call.host.budget):
        remedy += f" Its largest parts: {', '.join(map(str, sections))}."
    if others:
        remedy += f" Also over the limit: {call.show_some(others)}."
    yield Finding(longest.path, problem, remedy, also=others)


def _is_too_long(file: WrittenFile, settings: Settings) -> bool:
    is_over = file.line_count > settings.max_lines and not file.is_copy
    return is_over and (not settings.growth_only or file.line_count > count_lines(file.old))


def _counts(file: WrittenFile, call: Call, settings: Settings) -> bool:
    if settings.include and call.matches(settings.include, file.path):
        return True
    return is_written_by_hand(file.path, call) and not _GENERATED_MARK.search(file.new[:MARK_CHARACTERS])


def is_written_by_hand(path: str, call: Call) -> bool:
    """Whether the file's path in the project suggests source, and not data or generated or vendored code."""
    return not _NOT_WRITTEN_BY_HAND.search(path.removeprefix(call.host.project_of(path)))
