"""What `replace` makes of a file. If that lacks the exact old text, the client tries three looser matches."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from hookd.host.budget import Budget
from hookd.model.effects import Replacement

# The client's bounds on a fuzzy match.
MIN_FUZZY_CHARACTERS = 10
MAX_FUZZY_WORK = 4e8
# The client lets a tenth of the characters differ. This lets more differ, so as to miss none of its matches.
MIN_SIMILARITY = 0.75

_LINE = re.compile(r".*\n|.+")
_TOKEN = re.compile(r"[():\[\]{}<>=]|[^\s():\[\]{}<>=]+")


def edited_text(content: str, asked: Replacement, budget: Budget) -> str | None:
    """With plain newlines. None if nothing matches."""
    text, old, new = (each.replace("\r\n", "\n") for each in (content, asked.old, asked.new))
    if old in text:
        return text.replace(old, new, -1 if asked.everywhere and old else 1)
    budget.before_processing(len(text) + len(old))
    change = Replacement(old, new, asked.everywhere)
    results = (match(text, change, budget) for match in (_by_trimmed_lines, _by_tokens, _by_similar_lines))
    return next((result for result in results if result is not None), None)


def _by_trimmed_lines(text: str, change: Replacement, budget: Budget) -> str | None:
    lines, wanted = _LINE.findall(text), [line.strip() for line in change.old.split("\n")]
    trimmed, starts = [line.strip() for line in lines], []
    for start in range(len(lines)):
        budget.check()
        if trimmed[start] == wanted[0] and trimmed[start : start + len(wanted)] == wanted:
            starts.append(start)
    return _spliced(lines, starts, len(wanted), change.new) if starts else None


def _by_tokens(text: str, change: Replacement, _budget: Budget) -> str | None:
    tokens = _TOKEN.findall(change.old)
    pattern = re.compile(r"^[ \t]*+" + r"\s*+".join(map(re.escape, tokens)), re.MULTILINE)
    result, count = pattern.subn(lambda found: _indented(change.new, like=found[0]), text)
    return result if tokens and count else None


def _by_similar_lines(text: str, change: Replacement, budget: Budget) -> str | None:
    lines, size = _LINE.findall(text), len(_LINE.findall(change.old))
    if len(change.old) < MIN_FUZZY_CHARACTERS or len(lines) * len(change.old) ** 2 > MAX_FUZZY_WORK:
        return None
    budget.before_processing(len(change.old) ** 2)
    matcher, scores = SequenceMatcher(b="".join(change.old.split()), autojunk=False), {}
    for start in range(len(lines) - size + 1):
        budget.check()
        matcher.set_seq1("".join("".join(lines[start : start + size]).split()))
        if matcher.quick_ratio() >= MIN_SIMILARITY and (score := matcher.ratio()) >= MIN_SIMILARITY:
            scores[start] = score
    best = sorted(scores, key=scores.__getitem__, reverse=True)
    return _spliced(lines, best if change.everywhere else best[:1], size, change.new) if best else None


def _spliced(lines: list[str], starts: Iterable[int], size: int, new: str) -> str:
    """With `new` in place of the `size` lines at each start. Of two places that overlap, the first is taken."""
    for start in starts:
        if all(block := lines[start : start + size]):
            text = _indented(new, like=block[0])
            if text and block[-1].endswith("\n"):
                text = text.removesuffix("\n") + "\n"
            lines[start : start + size] = [text] + [""] * (size - 1)
    return "".join(lines)


def _indented(text: str, like: str) -> str:
    own, wanted = (each[: len(each) - len(each.lstrip(" \t"))] for each in (text, like))
    lines = (line.removeprefix(own) if line.startswith(own) else line.lstrip() for line in text.split("\n"))
    return "\n".join(wanted + line if line.strip() else "" for line in lines)
