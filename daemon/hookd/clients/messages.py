"""Findings and contexts, turned into the texts of a reply. Each client puts those into fields of its own."""

from collections.abc import Sequence

from hookd.analysis.redaction.text import redact_start
from hookd.model.findings import Audience, Context, Finding
from hookd.model.text import printable, shorten

# Past this Claude Code hands the model a file path in place of the text, and Codex soon cuts it.
MAX_CHARACTERS = 10_000
# Some clients turn a refusal at a finish into the next prompt. This start tells it from one that a person typed.
SENT_BACK = "hookd sends you back to work.\n"


def for_model(findings: Sequence[Finding]) -> str:
    return text_of([finding for finding in findings if finding.audience is not Audience.USER], in_detail=True)


def for_user(findings: Sequence[Finding]) -> str:
    return text_of([finding for finding in findings if finding.audience is not Audience.MODEL])


def text_of(findings: Sequence[Finding], *, in_detail: bool = False) -> str:
    lines: list[str] = []
    for finding in findings:
        if sum(map(len, lines)) > MAX_CHARACTERS:
            break
        lines.append(redact_start(finding.message, MAX_CHARACTERS))
        if in_detail and finding.detail:
            detail = redact_start(finding.detail, MAX_CHARACTERS)
            lines += (f"  {line}".rstrip() for line in detail.expandtabs(4).split("\n"))
    return shorten("\n".join(map(printable, lines)), MAX_CHARACTERS)


def context_text(first: str, contexts: Sequence[Context]) -> str:
    """`first`, if there is any, and then each context: whole if that leaves room for the stand-ins of the rest."""
    contexts = [Context(first), *contexts] if first else contexts
    chosen = [min(context.text, context.otherwise or context.text, key=_length) for context in contexts]
    room = MAX_CHARACTERS - _length("\n\n".join(chosen))
    for index, context in enumerate(contexts):
        if (more := _length(context.text) - _length(chosen[index])) <= room:
            chosen[index], room = context.text, room - more
    return shorten("\n\n".join(chosen), MAX_CHARACTERS)


def _length(text: str) -> int:
    """As JavaScript counts."""
    return len(text.encode("utf-16-le", errors="surrogatepass")) // 2
