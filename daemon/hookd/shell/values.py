"""Words and streams as the interpreter passes them around. Both are text, with a HOLE for what is not known."""

from collections.abc import Callable, Iterable

from hookd.model.effects import HOLE, FileEffect
from hookd.model.views import View

MAX_STREAM_CHARACTERS = 16 << 20

Lazy = str | Callable[[], str]


class Swept(str):
    """A word that a glob or a generated list chose, as opposed to one that the call names."""

    sweep: str  # the glob, folder or list, as a message names it


def swept(text: str, sweep: str | None) -> str:
    if sweep is None:
        return text
    word = Swept(text)
    word.sweep = sweep
    return word


def sweep_of(words: Iterable[object]) -> str | None:
    for word in words:
        if type(word) is Swept:
            return word.sweep
    return None


def _spelled_out(chunks: Iterable[Lazy]) -> str:
    texts, room = [], MAX_STREAM_CHARACTERS
    for chunk in chunks:
        texts.append(chunk if isinstance(chunk, str) else chunk())
        if (room := room - len(texts[-1])) < 0:
            return "".join(texts[:-1]) + HOLE
    return "".join(texts)


class Stream:
    """What flows through a pipe, or stands in a file. A lazy chunk is worked out only if something needs the text."""

    __slots__ = ("chunks", "holds", "is_typed", "pipe", "position", "producers", "reads", "sweep", "views")

    def __init__(self, *chunks: Lazy) -> None:
        self.chunks = list(chunks)
        self.pipe = 0  # its id in `Pipes`
        self.holds: tuple[int, ...] = ()  # for a here-document, the pipes whose text is in it
        self.is_typed = False  # it is the call's own standard input, or comes from that
        self.position = 0  # how far `read` has come
        self.producers: tuple[str, ...] = ()
        self.reads: list[FileEffect] = []  # the files whose lines are in it
        self.sweep: str | None = None
        self.views: list[tuple[FileEffect, View]] = []  # the looks that it is a plain view of

    def text(self) -> str:
        if len(self.chunks) != 1 or not isinstance(self.chunks[0], str):
            chunks, self.chunks = self.chunks, [HOLE]  # a file can be fed to itself
            self.chunks = [_spelled_out(chunks)]
        return str(self.chunks[0])[self.position :]

    def plain_text(self) -> str | None:
        """The text, if all of it is known without any work."""
        for chunk in self.chunks:
            if not isinstance(chunk, str) or HOLE in chunk:
                return None
        return self.text() if self.chunks else ""

    def next_line(self, delimiter: str) -> tuple[str, bool]:
        """A line, and whether it was complete."""
        if not self.position:
            self.text()
        whole, start = str(self.chunks[0]), self.position
        end = whole.find(delimiter, start)
        self.position = len(whole) if end < 0 else end + 1
        line = whole[start:] if end < 0 else whole[start:end]
        return line, end >= 0 or HOLE in line

    def sole_line_end(self, start: int) -> str | None:
        """The delimiter, if exactly one line has been read since `start` and more text follows."""
        whole = str(self.chunks[0])
        end = whole[self.position - 1 : self.position]
        is_one_line = end in ("\n", "\0") and whole.count(end, start, self.position) == 1
        return end if is_one_line and self.position < len(whole) else None

    def copy(self) -> "Stream":
        twin = Stream(*self.chunks)
        twin.pipe, twin.producers, twin.sweep = self.pipe, self.producers, self.sweep
        twin.is_typed = self.is_typed
        return twin
