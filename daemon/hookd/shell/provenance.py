"""Which pipes' text is in each variable and word, so that data can be followed through them."""

from collections.abc import Iterable

from hookd.model.effects import Pipes, Step
from hookd.shell.values import Stream

MAX_PIPES_PER_VALUE = 16


class Provenance:
    def __init__(self) -> None:
        self.expanded: list[int] = []  # the pipes that the expansions under way have drawn on
        self._variables: dict[str, tuple[int, ...]] = {}
        self._words: dict[int, dict[str, tuple[int, ...]]] = {}  # by step

    def take(self, start: int) -> tuple[int, ...]:
        """The pipes drawn on since `expanded` was `start` long."""
        pipes = _latest(self.expanded[start:])
        del self.expanded[start:]
        return pipes

    def use_variable(self, name: str) -> None:
        self.expanded += self._variables.get(name, ())

    def set_variable(self, name: str, pipes: Iterable[int], *, keeps_old: bool = False) -> None:
        old = self._variables.get(name, ()) if keeps_old else ()
        self._variables[name] = _latest((*old, *pipes))

    def set_words(self, step: Step, words: Iterable[str], pipes: tuple[int, ...]) -> None:
        known = self._words.setdefault(step.id, {})
        for word in words:
            known[word] = _latest((*known.get(word, ()), *pipes))

    def pipes_of(self, step: Step, arguments: Iterable[str], stdin: Stream, stdout: Stream | None) -> Pipes:
        """`stdout` is None for the terminal."""
        if stdout and not stdout.pipe:
            stdout.pipe = step.id
        known = self._words.get(step.id)
        words = tuple((word, pipe) for word in arguments for pipe in known.get(word, ())) if known else ()
        return Pipes(stdin.pipe, stdout.pipe if stdout else 0, words, stdin.holds)


def _latest(pipes: Iterable[int]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(filter(None, pipes)))[-MAX_PIPES_PER_VALUE:]
