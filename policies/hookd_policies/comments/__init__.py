"""A call may not add comments to source code.

    [comments]
    paths = ["src/"]
    allow = ["SAFETY:", "/**"]

Stops a write that adds or rewords a comment, such as `x = 1  # set x`. `url = "https://a.example/#top"` passes, and
so do docstrings, shebangs, licence headers, directives such as `# noqa` or `//go:build`, and comments that are kept,
moved or removed. When the result cannot be known, as with `sed -i`, the file is checked after the call.

It reads Python, JavaScript, TypeScript, TSX, Go, Rust, Java, C, C++, shell, CSS, SCSS, Less, HTML, Astro, Vue and
Svelte, in files of up to 524,288 characters.

`paths` (all files) says where. `allow` (none) lists more beginnings of comments that pass: "/**" and "///" let
documentation comments through.
"""

from collections.abc import Iterable, Iterator
from functools import partial

from hookd.api import Allowance, Call, Finding, Moment, PathSettings, WrittenFile, policy
from hookd.engine.written import show_lines
from hookd.model.text import shorten
from hookd_policies.comments.prose import prose_comments_in

INSTEAD = "let names and structure say it."


class Settings(PathSettings, frozen=True):
    allow: Allowance[tuple[str, ...]] = ()

    def summary(self) -> str:
        return "add none"


@policy("comments")
def comments(call: Call, settings: Settings) -> Iterator[Finding]:
    remedy = f"Make the same change with no new comment, and {INSTEAD}"
    yield from _new_comments(call.written_files(), call, settings, "would add", remedy)


@policy("comments", at=Moment.AFTER_CALL)
def comments_afterwards(call: Call, settings: Settings) -> Iterator[Finding]:
    unjudged = (file for file in call.written_files() if not file.was_foreseen)
    yield from _new_comments(unjudged, call, settings, "added", f"Remove the new comment text, and {INSTEAD}")


def _new_comments(
    files: Iterable[WrittenFile], call: Call, settings: Settings, verb: str, remedy: str
) -> Iterator[Finding]:
    found = {}
    for file in files:
        find = partial(prose_comments_in, file.path, budget=call.host.budget, allowed=settings.allow)
        if spots := file.added(find, quotes=True):
            found[file.path] = spots
    if found:
        path, *others = found
        problem = f'this call {verb} a comment ("{shorten(found[path][0].text, 40)}") at {show_lines(call, found)}'
        yield Finding(path, problem, remedy, also=tuple(others))
