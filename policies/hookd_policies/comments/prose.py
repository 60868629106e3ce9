"""Tell comments that are written for a reader from shebangs, licence headers and directives to tools."""

import re
from collections.abc import Iterator
from itertools import starmap

from hookd.analysis.content.comments import Comment, comments_in
from hookd.host.budget import Budget
from hookd.model.spots import Spot

# How a directive begins, after the comment's marker. One that is also an English word has to stand alone.
_DIRECTIVES = (
    r"(?i:noqa)\b|nosec\b|nosemgrep\b|NOSONAR|type: ?(ignore\b|[\w.]+($|\[)|\()|pragma:",
    r"-\*-.*-\*-|(en)?coding[:=] ?[-\w.]+$|\$Flow",
    r"(ruff|flake8|pylint|mypy|pyright|pytype|ty|isort|fmt|yapf|autopep8|cython|distutils|doctest|vim?):|pyre-[a-z]+",
    r"eslint-(disable|enable|env)|eslint [\w/@-]+:|globals? [\w$]+(: ?\w+)?(, ?[\w$]+(: ?\w+)?)*$|js[hl]int |tslint:",
    r"@ts-|@jsx|@flow\b|@(vitest|jest)-environment|@vite-ignore|@refresh |@vue-|[@#]__[A-Z_]+__|webpack[A-Z]\w+:",
    r"@(type|satisfies|typedef|import) \{|<(reference|amd-module) |[#@] ?source(Mapping)?URL=|@generated\b|@format$",
    r"(prettier|biome|svelte|dprint|deno-lint|deno-fmt)-ignore|(oxlint|stylelint|htmlhint|markdownlint)-(dis|en)able",
    r"(istanbul|c8|v8|node:coverage) (ignore|disable|enable)|(autoprefixer|rtl|cspell|cSpell|codespell|gitleaks):",
    r"go:[a-z]|\+build |\+[a-z]\w+[:=]|nolint\b|lint:|revive:|export \w+$|line \S+:\d|Code generated .* DO NOT EDIT",
    r"NOLINT|clang-format o|IWYU pragma:|cppcheck-suppress|[LG]COVR?_EXCL|(?i:falls?[ -]?thr(ough|u))\.?$|NOTREACHED",
    r"noinspection |@formatter:|CHECKSTYLE[:.]|NOPMD|\$NON-NLS|spotless:|language=\w+$|shellcheck \w+=|compdef ",
    r"SPDX-|renovate:|\[if |<!\[endif\]|#(include|echo|set) \w+=|@license\b|@preserve\b",
)
_DIRECTIVE = re.compile("|".join(_DIRECTIVES))
_LICENCE = re.compile(
    r"(?i:copyright\W+(\(c\)|©|\d{4})|©|\(c\) \d{4}|all rights reserved|permission is hereby granted|public domain"
    r"|(licen[cs]ed|released|distributed) (under|to)|licen[cs]e:|is free software|subject to the terms|\"as is\")"
    r"|Copyright [A-Z]|SPDX-|@license|@copyright|LICEN[CS]E|\b(MIT|BSD|ISC|Apache|Public)\b[\w -]{0,12}[Ll]icen[cs]e"
)
# What may stand above a licence header.
_PREAMBLE = re.compile(
    r"""\s++|<(?:!(?i:doctype)|\?xml|script|style)[^>]*>|---|["']use \w+["'];?|@charset[^;]*;|r?("{3}|'{3}).*?\1""",
    re.DOTALL,
)
_SCRIPT_METADATA = re.compile(r"^# /// [\w-]+\n(?:#(?! /// )(?: .*)?\n)*# ///$", re.MULTILINE)
_GO_OUTPUT = re.compile(r"// ?(Unordered o|O)utput:")


def prose_comments_in(path: str, text: str, budget: Budget, allowed: tuple[str, ...] = ()) -> Iterator[Spot]:
    """A spot for each line of a comment. `allowed` lists more beginnings that pass, with or without the marker."""
    comments, lines = list(comments_in(path, text, budget)), text.split("\n")
    header_end = _header_end(comments, text)
    for_tools = _metadata_lines(text)
    for block in _blocks(comments, lines):
        is_licence = block[0].line <= header_end and _LICENCE.search("\n".join(comment.text for comment in block))
        if is_licence or (path.endswith(".go") and _is_for_go(block, lines)):
            continue
        for comment in block:
            budget.check()
            wording = comment.wording()
            if not (comment.line in for_tools or _passes(comment, wording[0][1], allowed)):
                yield from starmap(Spot, wording)


def _passes(comment: Comment, opening: str, allowed: tuple[str, ...]) -> bool:
    is_allowed = opening.startswith(allowed) or comment.text.startswith(allowed)
    return is_allowed or comment.is_shebang or bool(_DIRECTIVE.match(opening))


def _blocks(comments: list[Comment], lines: list[str]) -> list[list[Comment]]:
    """Comments that follow each other line by line, with no code between them."""
    blocks: list[list[Comment]] = []
    for comment in comments:
        follows = blocks and blocks[-1][-1].last_line + 1 == comment.line
        if follows and lines[comment.line - 1].lstrip().startswith(comment.text[:2]):
            blocks[-1].append(comment)
        else:
            blocks.append([comment])
    return blocks


def _header_end(comments: list[Comment], text: str) -> int:
    """The line of the last comment that comes before any code."""
    line = 0
    position = len(text.partition("\n")[0]) if text.startswith("#!") else 0  # not every grammar calls that a comment
    for comment in comments:
        if comment.is_shebang:
            line = 1
            continue
        while not text.startswith(comment.text, position):
            if not (skipped := _PREAMBLE.match(text, position)):
                return line
            position = skipped.end()
        line, position = comment.line, position + len(comment.text)
    return line


def _is_for_go(block: list[Comment], lines: list[str]) -> bool:
    """Go compiles the C above `import "C"`, and tests an example against its `Output:`."""
    following = lines[block[-1].last_line : block[-1].last_line + 1]
    return following == ['import "C"'] or bool(_GO_OUTPUT.match(block[0].text))


def _metadata_lines(text: str) -> range:
    """The lines of a Python script's inline metadata (PEP 723)."""
    found = _SCRIPT_METADATA.search(text) if "# /// " in text else None
    if not found:
        return range(0)
    start = text.count("\n", 0, found.start()) + 1
    return range(start, start + found[0].count("\n") + 1)
