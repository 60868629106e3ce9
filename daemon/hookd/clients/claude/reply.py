"""Findings, turned into what the hook prints. hookd never answers `allow`: that would skip the user's own prompt."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from hookd.analysis.redaction.text import redact_start
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Decision, Finding, strictest
from hookd.model.text import printable, shorten

# Past this the client hands the model a file path in place of the text.
MAX_CONTEXT_CHARACTERS = 10_000

_TAKES_CONTEXT = frozenset({"PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart"})


def encode_reply(
    event: Event,
    findings: Sequence[Finding],
    contexts: Sequence[str] = (),
    stand_ins: Mapping[str, str] | None = None,
    response: object = None,
) -> bytes:
    """`response` takes the place of the tool's own."""
    if not findings and not contexts and response is None:
        return b""
    decision = strictest(findings)
    for_model = _text([finding for finding in findings if finding.audience is not Audience.USER], in_detail=True)
    for_user = _text([finding for finding in findings if finding.audience is not Audience.MODEL])
    if event.is_attended and _shows_reason(event, decision):
        for_user = _text([finding for finding in findings if finding.audience is Audience.USER])
    reply: dict[str, Any] = {}
    specific: dict[str, object] = {}
    if decision in (Decision.ASK, Decision.DENY) and event.moment is Moment.BEFORE_CALL:
        specific = {"permissionDecision": decision, "permissionDecisionReason": for_model}
    elif decision is Decision.DENY:
        reply = {"decision": "block", "reason": for_model}
    elif event.name not in _TAKES_CONTEXT:
        for_user = _text(findings)
    elif for_model:
        contexts = [for_model, *contexts]
    if contexts and event.name in _TAKES_CONTEXT:
        specific["additionalContext"] = shorten("\n\n".join(_fitted(contexts, stand_ins or {})), MAX_CONTEXT_CHARACTERS)
    if response is not None:
        specific["updatedToolOutput"] = response
    if specific:
        reply["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    if for_user:
        reply["systemMessage"] = f"hookd: {for_user}"
    return msgspec.json.encode(reply)


def _shows_reason(event: Event, decision: Decision | None) -> bool:
    """Whether the interactive UI shows the person what the model is told."""
    if event.moment is Moment.BEFORE_CALL:
        return decision in (Decision.ASK, Decision.DENY)
    return decision is Decision.DENY and event.name == "PostToolUse" and not event.agent


def _fitted(contexts: Sequence[str], stand_ins: Mapping[str, str]) -> list[str]:
    """Each text in turn is sent whole if that leaves room for the stand-ins of the rest."""
    chosen = [min(text, stand_ins.get(text, text), key=_length) for text in contexts]
    room = MAX_CONTEXT_CHARACTERS - _length("\n\n".join(chosen))
    for index, text in enumerate(contexts):
        if (more := _length(text) - _length(chosen[index])) <= room:
            chosen[index], room = text, room - more
    return chosen


def _length(text: str) -> int:
    """As JavaScript counts."""
    return len(text.encode("utf-16-le", errors="surrogatepass")) // 2


def _text(findings: Sequence[Finding], *, in_detail: bool = False) -> str:
    lines: list[str] = []
    for finding in findings:
        if sum(map(len, lines)) > MAX_CONTEXT_CHARACTERS:
            break
        lines.append(redact_start(finding.message, MAX_CONTEXT_CHARACTERS))
        if in_detail and finding.detail:
            detail = redact_start(finding.detail, MAX_CONTEXT_CHARACTERS)
            lines += (f"  {line}".rstrip() for line in detail.expandtabs(4).split("\n"))
    return shorten("\n".join(map(printable, lines)), MAX_CONTEXT_CHARACTERS)
