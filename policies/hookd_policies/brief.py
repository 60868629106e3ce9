"""Tell the model the frozen paths and the refusing rules when a session starts, and again after compaction.

    [brief]
    action = "off"

A rule known in advance saves the round trip that a refusal costs. The brief is on with no table, and stays under
100 tokens by cutting long lists short. It names the tables of the user settings and of the profiles above the
session's folder. It leaves out those that only warn and the default policies, and with nothing to name it is silent.

- `action`: `off` stops it. In a profile this waits for `hookd trust`, like anything that relaxes a default.
"""

import re
from collections.abc import Iterator

from hookd.api import Call, Context, Moment, Settings, policy
from hookd.config.rules import Rule
from hookd.model.text import printable, shorten

MAX_CHARACTERS = 350
MAX_TOKENS = 99
OPENING = "hookd enforces these rules."

# Estimates tokens on the high side, with no tokenizer: one for each short syllable, and one for any other byte.
_TOKEN = re.compile(rb"[A-Za-z]?[a-z]?[aeiou][a-z]{0,3}|\S")


@policy("brief", at=Moment.SESSION_START, default=True)
def brief(call: Call, settings: Settings) -> Iterator[Context]:
    rules = sorted(call.plan.refusing(call.host), key=lambda rule: rule.policy.name != "frozen")
    if rules and call.applies_here:
        entries = list(dict.fromkeys(_entry(rule, call) for rule in rules))
        yield Context(next(draft for draft in _drafts(entries) if _fits(draft)))


def _entry(rule: Rule, call: Call) -> tuple[str, str]:
    summary, reason = rule.settings.summary(), rule.settings.reason
    words = f"{summary}. {reason}" if rule.policy.is_array and reason else summary or reason
    if words and rule.policy.name == "frozen" and rule.root not in (None, call.host.cwd):
        words = f"in {call.show(rule.root or '')}, {words}"
    return rule.name, printable(" ".join(words[:MAX_CHARACTERS].split()).removesuffix("."))


def _drafts(entries: list[tuple[str, str]]) -> Iterator[str]:
    """Versions of the brief, each shorter than the last. The first entry keeps the most words; names are cut last."""
    first, *others = entries
    for width in range(MAX_CHARACTERS, 0, -10):
        yield " ".join([OPENING, _sentence(*first, width * 4), *(_sentence(*entry, width) for entry in others)])
    names = list(dict.fromkeys(name for name, _ in entries))
    yield f"{OPENING} {', '.join(names)}"
    for kept in reversed(range(len(names))):
        yield f"{OPENING} {', '.join([*names[:kept], '…'])}"


def _sentence(name: str, words: str, width: int) -> str:
    ending = "."
    if len(words) > width:
        words, ending = shorten(words, width).rpartition(" ")[0], " …"
    return f"{name}: {words}{ending}" if words else f"{name}."


def _fits(text: str) -> bool:
    return len(text) <= MAX_CHARACTERS and len(_TOKEN.findall(text.encode())) <= MAX_TOKENS
