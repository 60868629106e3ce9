"""Mask a command along its syntax tree. Text in which nothing is masked stays as it was typed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import astuple

from hookd.analysis.redaction.arguments import Mask, holds_secrets, mask_arguments
from hookd.analysis.redaction.programs import UNKNOWN, program_named
from hookd.analysis.redaction.text import MASK
from hookd.analysis.redaction.values import Masker
from hookd.shell.syntax import ParseError, nodes, parse, without_heredoc_bodies

MAX_CHARACTERS = 8000
MAX_DEPTH = 8

_TOKEN = re.compile(r"""[^\s'"`;&|()<>]++""")
_OPTION_NAME = re.compile(r"--[a-z-]++=?|[A-Z_]++=|")
_COMMENT = re.compile(r"(?<![^\s;&|(])#")
_NEEDS_QUOTES = re.compile(r"""[\s'";&|<>()]""")
_DOCUMENT = re.compile(r"(?:[\w-][\w.-]*+/)*+[\w-][\w.-]*+|.*\.(?:md|py|go|rs|[jt]sx?|html|css|log)|/dev/.*|\d|-")


def mask_command(command: str, masker: Masker, depth: int = 0) -> str:
    text = without_heredoc_bodies(command[:MAX_CHARACTERS])
    # What the last line of a cut command feeds is not known.
    whole = text.rfind("\n") + 1 if len(command) > MAX_CHARACTERS else len(text)
    if depth > MAX_DEPTH:
        return _mask_unparsed(text, masker)
    try:
        tree = parse(text[:whole])
    except ParseError as error:
        tree, whole = error.parsed, 0
    rewriter = _Rewriter(text, masker, depth)
    try:
        rewriter.walk(tree, None)
    except (_SourceNotFound, RecursionError):
        whole = 0
    return rewriter.finish() if whole == len(text) else rewriter.done + _mask_unparsed(rewriter.rest, masker)


def _mask_unparsed(text: str, masker: Masker) -> str:
    """Mask text that has no syntax tree. A word stays only if it would be harmless in any place."""

    def mask(token: re.Match[str]) -> str:
        word = token[0]
        if "/" not in word and program_named(word) is not UNKNOWN:
            return word
        name = _OPTION_NAME.match(word)
        start = name.end() if name else 0
        return word[:start] + masker.uncertain_whole(word[start:])

    return _TOKEN.sub(mask, text)


class _SourceNotFound(Exception):
    """A node's source is not in the text as it stands, as with escapes between backticks."""


class _Rewriter:
    """Rewrites a command along its tree. Nodes have no positions, so it searches for each one's source in turn."""

    def __init__(self, text: str, masker: Masker, depth: int) -> None:
        self._text = text
        self._masker = masker
        self._depth = depth
        self._pieces: list[str] = []
        self._position = 0

    @property
    def done(self) -> str:
        return "".join(self._pieces)

    @property
    def rest(self) -> str:
        return self._text[self._position :]

    def finish(self) -> str:
        while self._skip_comment(len(self._text)):
            pass
        return self.done + self.rest

    def walk(self, node: object, output: Mask | None) -> None:
        """`output` masks the text that the node prints. It is None where that goes to the terminal."""
        match node:
            case nodes.Simple():
                self._replace(node.source, self._simple(node, output))
            case nodes.Pipeline():
                outputs = [output]
                for reader in reversed(node.commands[1:]):
                    outputs.append(self._input_of(reader, outputs[-1]))
                for command, its_output in zip(node.commands, reversed(outputs), strict=True):
                    self.walk(command, its_output)
            case nodes.Redirected():
                self.walk(node.command, self._written_to(_targets(node.redirects), output))
                for redirect in node.redirects:
                    self._replace(redirect.target.source, self._redirect(redirect, self._masker.uncertain))
            case nodes.For():
                for word in node.words or ():
                    self._replace(word.source, self._word(word, self._masker.named(node.name, _value(word))))
                self.walk(node.body, output)
            case nodes.Test():
                words = mask_arguments(["test", *map(_value, node.words)], self._masker, self._shell)[1:]
                for word, masked in zip(node.words, words, strict=True):
                    self._replace(word.source, self._word(word, masked))
            case nodes.Word():
                self._replace(node.source, self._word(node, self._masker.word(_value(node))))
            case nodes.Node():
                self.walk(astuple(node), output)
            case tuple():
                for inner in node:
                    self.walk(inner, output)

    def _simple(self, node: nodes.Simple, output: Mask | None) -> str:
        arguments = [word for word in node.words if not isinstance(word, nodes.Assignment)]
        printed = self._written_to(_targets(node.redirects), output)
        masked = iter(mask_arguments(list(map(_value, arguments)), self._masker, self._shell, printed))
        changes: list[tuple[str, str]] = []
        for word in (*node.assignments, *node.words):
            if isinstance(word, nodes.Assignment):
                changes += self._assignment(word)
            else:
                changes.append((word if isinstance(word, str) else word.source, self._word(word, next(masked))))
        fed = self._input_of(node, output) or self._masker.word
        targets = [(redirect.target.source, self._redirect(redirect, fed)) for redirect in node.redirects]
        return _substitute(_substitute(node.source, changes), [pair for pair in targets if pair[0] != pair[1]], "<>")

    def _assignment(self, node: nodes.Assignment) -> Iterator[tuple[str, str]]:
        yield node.name, node.name
        for word in [node.value] if node.value else [element for _, element in node.elements or ()]:
            yield word.source, self._word(word, self._masker.named(node.name, _value(word)))

    def _redirect(self, redirect: nodes.Redirect, fed: Mask) -> str:
        mask = fed if redirect.operator == "<<<" else self._masker.text
        return self._word(redirect.target, mask(_value(redirect.target)))

    def _word(self, word: str | nodes.Word, masked: str) -> str:
        """How to write a word whose value has become `masked`."""
        if isinstance(word, str):
            return masked
        bodies = list(_substitutions(word.parts))
        inner = _Rewriter(word.source, self._masker, self._depth)
        for body in bodies:
            inner.walk(body, self._masker.uncertain)
        source = inner.done + inner.rest
        if masked == _value(word):
            defaults = ((part.source, self._masker.uncertain_whole(_value(part))) for part in _defaults(word.parts))
            return _substitute(source, [pair for pair in defaults if MASK in pair[1]])
        if "\\" in word.source:
            self._masker.uncertain_values.add(word.source)  # a message quotes it with its escapes
        quote = '"' if _NEEDS_QUOTES.search(masked) else ""
        if word.source[0] in "'\"":
            quote = word.source[0]
        if quote == "'":
            return "'" + masked.replace("'", "'\\''") + "'"
        return quote + masked.replace('"', '\\"') + quote

    def _shell(self, command: str) -> str:
        return mask_command(command, self._masker, self._depth + 1)

    def _input_of(self, reader: nodes.Command, output: Mask | None) -> Mask | None:
        """How to mask the text that is fed to `reader`."""
        if not isinstance(reader, nodes.Simple) or not reader.words:
            return self._masker.uncertain
        name, *arguments = (_value(word) for word in reader.words if not isinstance(word, nodes.Assignment))
        match program_named(name).reads:
            case "shell" if not arguments:
                return self._shell
            case "text" if name != "xargs" or all(map(_is_plain_for_xargs, arguments[:1])):
                return self._written_to([*_targets(reader.redirects), *(arguments if name == "tee" else ())], output)
        return self._masker.uncertain

    def _written_to(self, paths: Sequence[str], otherwise: Mask | None) -> Mask | None:
        """How to mask text that is written to these files. Only a project's documents and source count as safe."""
        is_private = any(holds_secrets(path) or not _DOCUMENT.fullmatch(path) for path in paths)
        return self._masker.uncertain if is_private else otherwise

    def _replace(self, source: str, masked: str) -> None:
        start = self._text.find(source, self._position)
        while start >= 0 and self._skip_comment(start):
            if start < self._position:
                start = self._text.find(source, self._position)
        if start < 0:
            raise _SourceNotFound
        self._pieces += [self._text[self._position : start], masked]
        self._position = start + len(source)

    def _skip_comment(self, end: int) -> bool:
        """Step over the next comment, if one starts before `end`."""
        comment = _COMMENT.search(self._text, self._position, end + 1)
        if not comment or comment.start() >= end:
            return False
        start = comment.start()
        text = self._text[start:].partition("\n")[0]
        self._pieces += [self._text[self._position : start], _mask_comment(text, self._masker)]
        self._position = start + len(text)
        return True


def _mask_comment(comment: str, masker: Masker) -> str:
    """A comment is prose, unless it looks like a command that was switched off."""
    return _mask_unparsed(comment, masker) if re.search(r" --?\w|\w=", comment) else masker.text(comment)


def _is_plain_for_xargs(program: str) -> bool:
    return program_named(program).operands == "text"


def _substitute(source: str, changes: Iterable[tuple[str, str]], after: str = "") -> str:
    """Replace each text in turn. With `after`, only where it follows one of those characters."""
    pieces, position = [], 0
    for old, new in changes:
        if after:
            found = re.compile(rf"[{after}][&|]?\s*({re.escape(old)})").search(source, position)
            start = found.start(1) if found else -1
        else:
            start = source.find(old, position)
        if start < 0:
            raise _SourceNotFound
        pieces += [source[position:start], new]
        position = start + len(old)
    return "".join(pieces) + source[position:]


def _targets(redirects: Iterable[nodes.Redirect]) -> list[str]:
    return [_value(one.target) for one in redirects if ">" in one.operator and one.descriptor != "2"]


def _value(word: str | nodes.Word) -> str:
    """A word without its quotes, and with a placeholder for each expansion."""
    return word if isinstance(word, str) else "".join(map(_part_value, word.parts))


def _part_value(part: nodes.Part) -> str:
    if isinstance(part, nodes.Text):
        return part.value
    return f"${part.name}" if isinstance(part, nodes.Parameter) else "$(…)"


def _substitutions(parts: Iterable[nodes.Part]) -> Iterator[nodes.Command]:
    for part in parts:
        if isinstance(part, nodes.CommandSubstitution | nodes.ProcessSubstitution):
            yield part.body
        elif isinstance(part, nodes.Parameter) and part.operand:
            yield from _substitutions(part.operand.parts)
        elif isinstance(part, nodes.Arithmetic):
            yield from _substitutions(part.expression.parts)
        elif isinstance(part, nodes.Opaque):
            yield from _substitutions(part.inner)


def _defaults(parts: Iterable[nodes.Part]) -> Iterator[nodes.Word]:
    """The `value` of each `${name:-value}`."""
    for part in parts:
        if isinstance(part, nodes.Parameter) and part.operand and part.operator.lstrip(":") in ("-", "=", "+"):
            yield part.operand
            yield from _defaults(part.operand.parts)
