"""Cut a file into the pieces that are each in one language.

HTML's tokens are the same in Astro, Vue and Svelte, whose expressions HTML's own grammar takes for errors.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hookd.host.budget import Budget
from hookd.model.languages import BY_ENDING, Language

MAX_CHARACTERS = 512 << 10

_TAG = r"""<(?P<name>[A-Za-z][^\s/>]*+)(?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)"""
_COMMENT = r"(?P<comment><!--(?:-?>|.*?(?:-->|\Z)))"
# An expression, up to its end or to the first markup or brace inside it.
_EXPRESSION = r"""\{(?P<code>(?:/\*.*?(?:\*/|\Z)|//[^\n]*+|"[^"\n]*+"|'[^'\n]*+'|`[^`]*+`|[^{}<"'`])*+)"""
_TOKENS = {
    Language.HTML: re.compile(rf"{_COMMENT}|{_TAG}|<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL),
    Language.VUE: re.compile(rf"{_COMMENT}|{_TAG}|\{{{_EXPRESSION}", re.DOTALL),
    Language.SVELTE: re.compile(f"{_COMMENT}|{_TAG}|{_EXPRESSION}", re.DOTALL),
    Language.ASTRO: re.compile(f"{_COMMENT}|{_TAG}|{_EXPRESSION}", re.DOTALL),
}
_RAW_TEXT_ENDS = {name: re.compile(rf"</{name}\b|\Z", re.I) for name in ("script", "style", "textarea", "title")}
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_KIND = re.compile(r"""(?<!\S)(?:lang|type)\s*=\s*["']?(?:\w+/)?([\w+-]+)""", re.IGNORECASE)
_KINDS = BY_ENDING | {language.value: language for language in Language}
_KINDS |= dict.fromkeys(("module", "babel", "ecmascript"), Language.JAVASCRIPT)


class Piece(NamedTuple):
    language: Language  # HTML stands for one comment of the markup
    text: str
    lines_above: int


def pieces_of(language: Language | None, text: str, budget: Budget) -> Iterator[Piece]:
    """Nothing for a file over `MAX_CHARACTERS`."""
    if language is None or len(text) > MAX_CHARACTERS:
        return
    if language not in _TOKENS:
        yield Piece(language, text, 0)
        return
    lines = position = 0
    for inner, start, end in _spans(language, text, budget):
        lines += text.count("\n", position, start)
        position = start
        yield Piece(inner, text[start:end], lines)


def _spans(language: Language, text: str, budget: Budget) -> Iterator[tuple[Language, int, int]]:
    position = 0
    if language is Language.ASTRO and (front := _FRONT_MATTER.match(text)):
        yield Language.TYPESCRIPT, *front.span(1)
        position = front.end()
    while token := _TOKENS[language].search(text, position):
        budget.check()
        position = token.end()
        if token.lastgroup == "comment":
            yield Language.HTML, *token.span()
        elif token.lastgroup == "code":
            yield Language.TYPESCRIPT, *token.span("code")
        elif token.lastgroup and not token["attributes"].endswith("/"):
            name = token["name"].lower() if language is Language.HTML else token["name"]  # `<Title>` is a component
            if name in _RAW_TEXT_ENDS and (end := _RAW_TEXT_ENDS[name].search(text, position)):
                if inner := _language_inside(name, token["attributes"], language):
                    yield inner, position + 1, end.start()
                position = end.start()


def _language_inside(element: str, attributes: str, outer: Language) -> Language | None:
    if element not in ("script", "style"):
        return None
    if kind := _KIND.search(attributes):
        inner = _KINDS.get(kind[1].lower())
        return None if inner in _TOKENS else inner  # a template is data, as JSON is
    if element == "style":
        return Language.CSS
    return Language.TYPESCRIPT if outer is Language.ASTRO else Language.JAVASCRIPT
