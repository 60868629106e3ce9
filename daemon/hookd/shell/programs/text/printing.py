"""`echo` and `printf`."""

import re

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.parameters import MAX_VALUE_CHARACTERS
from hookd.shell.programs import program

_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|(0[0-7]{0,3}|[1-7][0-7]{0,2})|([abefnrtv\\]))")
_LETTERS = dict(zip("abefnrtv\\", "\a\b\x1b\f\n\r\t\v\\", strict=True))
_DIRECTIVE = re.compile(r"(%[-+ 0#]*+\d{0,3}(?:\.\d{1,3})?.)")


def decode_escapes(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        byte, wide, octal, letter = match.groups()
        if letter or wide:
            return _LETTERS[letter] if letter else chr(int(wide, 16)).encode(errors="replace").decode()
        return bytes([int(octal, 8) % 256 if octal else int(byte, 16)]).decode(errors="surrogateescape")

    # Several escaped bytes may spell one character.
    return _ESCAPE.sub(character, text).encode(errors="surrogateescape").decode(errors="surrogateescape")


@program("echo")
def echo(run: Invocation) -> None:
    words, flags = list(run.args), ""
    while words and re.fullmatch("-[neE]+", words[0]):
        flags += words.pop(0)
    text = " ".join(words)
    run.print((decode_escapes(text) if "e" in flags else text) + ("" if "n" in flags else "\n"))
    run.status = True


@program("printf", silent=True)
def printf(run: Invocation) -> None:
    match run.args:
        case ["-v", name, template, *values]:
            run.state.assign(name, _formatted(template, values))
        case ["--", template, *values] | [template, *values]:
            run.print(_formatted(template, values))
    run.status = True


def _formatted(template: str, values: list[str]) -> str:
    if len(template) * len(values) > MAX_VALUE_CHARACTERS:
        return HOLE
    pieces, rest, output = _DIRECTIVE.split(template), values[::-1], []
    while True:
        remaining = len(rest)
        for index, piece in enumerate(pieces):
            if index % 2 == 0 or piece == "%%":
                output.append(decode_escapes(piece.replace("%%", "%")))
            else:
                output.append(_converted(piece, rest.pop() if rest else ""))
        if len(rest) in (0, remaining):
            return "".join(output)


def _converted(directive: str, value: str) -> str:
    match directive[-1]:
        case "s":
            return directive % value if directive == "%s" or HOLE not in value else HOLE
        case "c":
            return value[:1]
        case "b":
            return decode_escapes(value)
        case "q":
            return re.sub(r"[^\w/.\uffff-]", r"\\\g<0>", value) or "''"
        case "d" | "i" if re.fullmatch(r"-?(0|[1-9]\d{0,17})", value):
            return directive % int(value)
    return HOLE
