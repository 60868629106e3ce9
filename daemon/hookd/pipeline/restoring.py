"""Put back the files of the findings that ask for it, and make each of those say what became of them."""

from msgspec.structs import replace

from hookd.engine.verdict import Verdict
from hookd.host import Host
from hookd.journal.journal import Journal
from hookd.model.findings import Finding, new_id, notice
from hookd.model.observed import EndedCall
from hookd.model.text import some_of

DO_NOT_REPEAT = "Do not make that change again, and tell the user."


async def restore_files(verdict: Verdict, call: EndedCall | None, journal: Journal, host: Host) -> Verdict:
    """Afterwards a finding has `restores` only if all of its files were put back."""
    paths = list(dict.fromkeys(path for finding in verdict.findings if finding.restores for path in finding.paths))
    if not paths:
        return verdict
    entry, done = new_id(), "has put back"
    if call is None or call.doubt:
        left = dict.fromkeys(paths, f"the call {call.doubt}" if call else "it is not certain which call changed it")
    else:
        try:
            left = await journal.put_back(call, paths, entry, host)
        except TimeoutError:
            left, done = {}, "is still putting back"
    findings = (
        _with_outcome(finding, left, done, host) if finding.restores else finding for finding in verdict.findings
    )
    verdict = replace(verdict, findings=tuple(findings))
    if len(left) == len(paths):
        return verdict
    return verdict.with_notices(notice("undo", f"`hookd undo {entry}` brings back what the call had left there"))


def _with_outcome(finding: Finding, left: dict[str, str], done: str, host: Host) -> Finding:
    restored = [host.show(path) for path in finding.paths if path not in left]
    staying = [path for path in finding.paths if path in left]
    sentences = [f"hookd {done} {some_of(restored, shown=2)}."] if restored else []
    if staying:
        names = some_of([host.show(path) for path in staying], shown=2)
        sentences.append(f"hookd did not put back {names}, since {left[staying[0]]}.")
    sentences.append(finding.remedy if staying else DO_NOT_REPEAT)
    return replace(finding, remedy=" ".join(sentences), restores=not staying)
