"""A patch's changes to the lines of one file, and the ways in which programs differ in applying them."""

from enum import StrEnum

from msgspec import Struct


class Hunk(Struct, frozen=True):
    lines: tuple[str, ...]  # each after its mark: " " for context, "-" for a removed line and "+" for an added one
    anchors: tuple[str, ...] = ()  # lines that come before it in the file, such as the start of its function
    at_end: bool = False

    @property
    def old(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "+"]


class Insertion(StrEnum):
    """Where a hunk goes that has only added lines."""

    AT_END = "at-end"
    AFTER_ANCHOR = "after-anchor"  # with no anchor, at the end
    BEFORE_LAST_BLANK = "before-last-blank"  # if the file does not end with a blank line, at the end


class HunkRules(Struct, frozen=True, omit_defaults=True):
    insertion: Insertion = Insertion.AT_END
    reindents: bool = False  # a match ignores indentation from the start, and new lines are shifted to fit
    rewrites_context: bool = False  # context lines become as the hunk spells them
    drops_last_blank: bool = False
    adds_last_newline: bool = True
    reads_disk: bool = False  # it takes the file as it is there: with its CRLFs, and without earlier parts' changes

    def joined(self, lines: list[str], *, had_last_newline: bool = True) -> str:
        text = "\n".join(lines)
        if not lines or (self.drops_last_blank and not lines[-1]):
            return text
        return f"{text}\n" if had_last_newline or self.adds_last_newline else text


class Diff(Struct, frozen=True):
    """Each hunk is looked for after the one before."""

    hunks: tuple[Hunk, ...]
    rules: HunkRules = HunkRules()

    @property
    def added(self) -> str:
        return "\n".join(line[1:] for hunk in self.hunks for line in hunk.lines if line[0] == "+")
