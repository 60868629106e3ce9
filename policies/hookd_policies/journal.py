"""Record what each call changes, for `hookd changes`, `diff` and `undo`."""

from collections.abc import Iterator

from hookd.api import Call, Finding, Moment, policy
from hookd.config.journal import JournalSettings


@policy("journal", at=Moment.CHANGE_SEEN, default=True)
def lost_work(call: Call, settings: JournalSettings) -> Iterator[Finding]:
    yield from ()
