"""Where zsh gives the same words another meaning than bash."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from hookd.shell.state import State
from hookd.shell.syntax.nodes import Opaque, Parameter, Part, Text, Word

OPTIONS = frozenset({"zsh", "globstar", "lastpipe"})

_SUFFIX = re.compile(r"\[[^\]]*+\]?|(?::[aAehlPqQrtu])+|:g?s.*")
_MODIFIER = re.compile("[A-Za-z&]")
_ALL = {quoted: Word(sign, (Text(sign, False),), sign) for quoted, sign in ((False, "@"), (True, "*"))}


def option_named(name: str) -> str:
    """An option of `setopt`, by the name that bash has for it, if any."""
    plain = name.lower().replace("_", "")
    return "dotglob" if plain == "globdots" else plain


def in_bash_terms(parts: Sequence[Part], state: State) -> Iterator[Part]:
    """An array's name stands for all of it. What a range or a modifier, as in `$file:h`, leaves is not worked out."""
    taken = 0
    for part, following in zip_longest(parts, parts[1:]):
        if type(part) is Text and taken:
            part, taken = replace(part, value=part.value[taken:]), 0
        elif type(part) is Parameter:
            suffix = type(following) is Text and following.quoted == part.quoted and _SUFFIX.match(following.value)
            is_modified = part.operator == ":" and part.operand and _MODIFIER.match(part.operand.source)
            if suffix or is_modified or (part.index and "," in part.index.source):
                inner = (word.parts for word in (part.index, part.operand, part.second) if word)
                part, taken = Opaque("zsh range or modifier", sum(inner, ())), suffix.end() if suffix else 0
            elif not part.index and isinstance(state.variables.get(part.name), dict):
                part = replace(part, index=_ALL[part.quoted])
        yield part
