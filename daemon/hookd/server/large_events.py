"""An event too large to decode on the loop. Workers see all of it, and the daemon only a summary."""

from msgspec.structs import replace

from hookd.analysis.redaction import MAX_CHARACTERS
from hookd.model.events import Event, RunShell, UseOtherTool
from hookd.store.fingerprints import fingerprint

MAX_LOOP_BYTES = 1 << 20


def summary_of(event: Event) -> Event:
    """A fingerprint stands for what is left out of the request, so that `hookd allow` lifts only that very call."""
    request = event.request
    if isinstance(request, RunShell):
        if len(request.command) > MAX_CHARACTERS:
            request = replace(request, command=request.command[:MAX_CHARACTERS] + fingerprint(event))
    elif request:
        request = UseOtherTool({"fingerprint": fingerprint(event)})
    outcome = event.outcome and replace(event.outcome, output="", original=None, texts=())
    return replace(event, request=request, outcome=outcome, prompt="")
