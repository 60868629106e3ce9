"""Which parts of a call are the work of a group's `writers`."""

from collections.abc import Sequence

from hookd.api import Call, Effect, Run
from hookd.model.observed import CallInFlight
from hookd.model.paths import name_of
from hookd.shell.programs.projects.node_packages import LEADING

from .settings import Settings

# With these, `run` before a task's name may be left out.
_RUN_IS_OPTIONAL = frozenset({"pnpm", "yarn", "bun", "mise"})


class Writers:
    def __init__(self, call: Call, settings: Settings) -> None:
        self._call = call
        self._script_words = settings.scripts
        self._commands = [_without_run(writer.split()) for writer in settings.writers]
        self.scripts = set(map(call.resolve, self._script_words))
        self._steps = {run.step.id for run in call.runs if self._is_writer(run)} if self._commands else set()

    def cause(self, effect: Effect) -> bool:
        """Whether the effect is that of a writer, or of anything that a writer runs."""
        steps = (effect.step.id, *effect.step.callers)
        return not (self._steps.isdisjoint(steps) and self.scripts.isdisjoint(effect.scripts))

    def ran_in(self, past: CallInFlight) -> bool:
        return not self.scripts.isdisjoint(past.scripts) or any(map(self._is_writer, past.runs))

    def _is_writer(self, run: Run) -> bool:
        def is_same(word: str, given: str) -> bool:
            if word in self._script_words:
                return self._call.resolve(word) == self._call.host.resolve(given, run.folder)
            return word in (given, name_of(given))

        return any(
            len(words) <= len(arguments) and all(map(is_same, words, arguments))
            for arguments in (run.arguments, *map(_without_run, (run.arguments, _without_options(run.arguments))))
            for words in self._commands
        )


def _without_options(words: Sequence[str]) -> Sequence[str]:
    """In a workspace, `pnpm --filter api generate` is a way to spell `pnpm generate`."""
    options = LEADING.get(name_of(words[0])) if words else None
    return (words[0], *options.parse(words[1:]).operands) if options else words


def _without_run(words: Sequence[str]) -> Sequence[str]:
    if len(words) > 2 and words[1] == "run" and name_of(words[0]) in _RUN_IS_OPTIONAL:
        return (words[0], *words[2:])
    return words
