"""Add context to prompts that match a pattern, and give a hint when one rule keeps firing.

    [[suggest.entries]]
    pattern = "deploy|release"
    context = "Releases go through scripts/release.sh. Read docs/releasing.md first."

"Deploy the site" gets that context. "Fix the footer" does not, nor does the notice of a finished background task.

- `pattern`: an RE2 expression, searched for anywhere in the prompt. It ignores case unless it starts with `(?-i)`.
- `context`: the text for the model.
- `hint-after`, in `[suggest]`: once a rule has fired this many times, the model is told to change its approach. That
  happens once a session, and 0 turns it off. Default: 3.
"""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta, Struct

from hookd.api import Call, Context, Moment, Remember, Settings, policy
from hookd.model.text import counted, printable, shorten
from hookd.shell.regexes import compile_regex, matchable

# Rules that never earn a hint: their findings are routine, or are not the model's doing.
UNCOUNTED = frozenset({"hookd", "limits", "settings", "lint", "gates", "worktree"})


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    pattern: Annotated[str, Meta(min_length=1)]
    context: Annotated[str, Meta(min_length=1)]

    def __post_init__(self) -> None:
        if self.regex is None:
            raise ValueError(f"the pattern `{shorten(self.pattern, 60)}` is not an RE2 expression")

    @property
    def regex(self) -> Any:
        return compile_regex(self.pattern, ignore_case=True)


class SuggestSettings(Settings, frozen=True):
    entries: tuple[Entry, ...] = ()
    hint_after: Annotated[int, Meta(ge=0)] = 3

    def summary(self) -> None:
        return None


@policy("suggest", at=Moment.PROMPT)
def suggest(call: Call, settings: SuggestSettings) -> Iterator[Context | Remember]:
    prompt = matchable(call.event.prompt)
    entries = settings.entries if prompt and call.applies_here else ()
    for entry in entries:
        call.host.budget.check()
        call.host.budget.before_processing(len(prompt))
        if entry.regex.search(prompt):
            yield Context(entry.context)
    yield from hint(call, settings)


@policy("suggest")
def hint(call: Call, settings: SuggestSettings) -> Iterator[Context | Remember]:
    counts = ((times, rule) for rule, times in call.session.summary.fired.items() if rule not in UNCOUNTED)
    times, rule = max(counts, default=(0, ""))
    if not 0 < settings.hint_after <= times:
        return
    hinted = call.note("hinted")
    if not call.remembers(hinted) and call.applies_here:
        yield hinted
        yield Context(
            f"suggest: `{printable(rule)}` has fired {counted(times, 'time')} in this session. Take the next step that "
            "its message gives, and try no other spellings. If the task cannot be done within it, tell the user."
        )
