"""What a plain read, search or lookup puts in front of the model, after the filters that it is piped through."""

import re

from msgspec import Struct

# A glob for a file's name that means the same to the shell and to the client's tools.
NAME_GLOB = re.compile(r"[\w.-]*+\*[\w.*-]*+")


class Lines(Struct, frozen=True, tag="lines", omit_defaults=True):
    first: int = 1  # below zero it counts from the end
    count: int | None = None


class Matches(Struct, frozen=True, tag="matches", omit_defaults=True):
    pattern: str | None  # in Perl's syntax; None for a search that no one pattern stands for
    output: str = "lines"  # or "files" or "counts"
    globs: tuple[str, ...] = ()  # the files to search; one that starts with `!` leaves files out
    file_type: str | None = None  # as ripgrep names it
    ignore_case: bool = False
    only_matching: bool = False
    before: int = 0
    after: int = 0
    limit: int | None = None
    is_filtered: bool = False  # another search drops some of the matches


class Names(Struct, frozen=True, tag="names", omit_defaults=True):
    folder: str
    globs: tuple[str, ...] = ("*",)  # for a file's own name
    is_recursive: bool = True


View = Lines | Matches | Names
