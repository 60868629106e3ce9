"""Tell the model the state of the checkout when a session starts.

    [health]
    max-lines = 400
    exclude = ["vendor/"]

Names conflicts, an unfinished merge or rebase, uncommitted work, the distance from upstream as of the last fetch, and
oversized tracked files. A clean checkout that is level with its upstream gets no reply. Nothing is fetched.

- `max-lines`: a longer file is oversized; 0 leaves sizes out. Lock files, data and vendored files do not count.
  Default: 400.
- `paths`, `exclude`: the files to name. Default: all.
"""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from hookd.api import Call, Context, Moment, PathSettings, policy
from hookd.host.checkouts import line_counts, standing_of
from hookd.model.text import counted, printable, some_of
from hookd_policies.file_size import is_written_by_hand


class Settings(PathSettings, frozen=True):
    max_lines: Annotated[int, Meta(ge=0)] = 400


@policy("health", at=Moment.SESSION_START)
def health(call: Call, settings: Settings) -> Iterator[Context]:
    checkout = call.host.checkout_of(call.host.cwd)
    if checkout and not call.event.compacted and (facts := list(_facts(checkout, call, settings))):
        yield Context(printable(f"health: {'. '.join(facts)}."))


def _facts(checkout: str, call: Call, settings: Settings) -> Iterator[str]:
    standing = standing_of(call.host, checkout)
    if standing is None:
        yield "git could not tell how this checkout stands"
        return
    if standing.unfinished:
        yield f"A {standing.unfinished} is unfinished"
    if standing.conflicted:
        yield f"Unresolved conflicts in {call.show_some(standing.conflicted)}"
    if uncommitted := list(filter(call.covers, standing.uncommitted)):
        yield f"There is uncommitted work in {call.show_some(uncommitted)}"
    distances = ((standing.ahead, "ahead of"), (standing.behind, "behind"))
    if sides := [f"{counted(commits, 'commit')} {side}" for commits, side in distances if commits]:
        yield f"The branch is {' and '.join(sides)} {standing.upstream}, as of the last fetch"
    if settings.max_lines and (oversized := _oversized(checkout, call, settings.max_lines)):
        yield f"Over {settings.max_lines} lines: {some_of(oversized)}"


def _oversized(checkout: str, call: Call, max_lines: int) -> list[str]:
    long = [(lines, path) for path, lines in line_counts(call.host, checkout) if lines > max_lines]
    long.sort(reverse=True)
    return [
        f"{call.show(path)} ({lines})" for lines, path in long if is_written_by_hand(path, call) and call.covers(path)
    ]
