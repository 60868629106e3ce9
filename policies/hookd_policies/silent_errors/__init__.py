"""Report new code that swallows an error.

    [silent-errors]
    exclude = ["tests/"]
    allow-commented = true

Replies after a call that adds a bare `except:` or an `except ...: pass` in Python, an empty `catch` in JavaScript,
TypeScript or Java, a `.catch(() => {})`, or in Go `_ = err`, `value, _ := call()` or an empty `if err != nil`.
A handler that logs, returns or raises passes, as do `contextlib.suppress`, `value, _ := table[key]` and whatever
the file had before. Files over 524,288 characters are skipped.

`paths` (all files) says where. With `allow-commented` (false), a handler passes if a comment in it gives a reason.
"""

from collections.abc import Iterator
from functools import partial

from hookd.api import Allowance, Call, Finding, Moment, PathSettings, policy
from hookd.engine.written import show_lines
from hookd.model.text import shorten, some_of
from hookd_policies.silent_errors.swallowed import swallowed_errors


class Settings(PathSettings, frozen=True):
    allow_commented: Allowance[bool] = False

    def summary(self) -> str:
        return "swallow no error" + (" without a comment that says why" if self.allow_commented else "")


@policy("silent-errors", at=Moment.AFTER_CALL)
def silent_errors(call: Call, settings: Settings) -> Iterator[Finding]:
    found = {}
    for file in call.written_files():
        find = partial(swallowed_errors, file.path, budget=call.host.budget, commented_too=not settings.allow_commented)
        if spots := file.added(find):
            found[file.path] = spots
    if found:
        path, *others = found
        forms = list(dict.fromkeys(f"`{shorten(spot.text, 40)}`" for spots in found.values() for spot in spots))
        yield Finding(
            path,
            f"an error is now swallowed at {show_lines(call, found)}: {some_of(forms)}",
            "Take only the error that you expect, and handle it, log it or pass it on.",
            also=tuple(others),
        )
