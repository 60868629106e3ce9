"""Trace data back through a command's pipes, variables, archives and copies to the secrets that it comes from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from msgspec import Struct

from hookd.analysis.secret_files import Secret
from hookd.api import Action, Call, FileEffect, Run, Unknown
from hookd.catalogue.entries import Harm
from hookd.catalogue.lookup import operation_of
from hookd.catalogue.names import program_of
from hookd.catalogue.syntax import syntax_of
from hookd.catalogue.transfers import Relay, Use, prints_environment, relay_of
from hookd.model.caching import cached_property
from hookd.model.effects import WRITES, Cause, Step
from hookd.shell.options import Options, Parsed
from hookd_policies.secrets.folders import not_excluded, paths_named, secret_files_in
from hookd_policies.secrets.kinds import is_protected, secret_in

ENVIRONMENT = "the whole environment"

# A pipe's id, a file's path, a program's output, or the files that a step reads in all of its rounds.
Source = int | str | Run | Step

_PROCESS_ENVIRONMENT = re.compile(r"/proc/[^/]+/environ")
_ENCRYPTED = (".enc", ".encrypted", ".gpg", ".age", ".sops", ".vault")


class Origin(Struct, frozen=True):
    """A secret that some data comes from."""

    name: str  # for a message
    kind: Secret  # the environment counts as settings
    path: str | None = None
    printer: Run | None = None  # the command that takes it from a store
    is_one_value: bool = False  # such as a token, which a request may use


class Flow:
    """The order of the steps is ignored: a file holds all that the command ever writes to it."""

    def __init__(self, call: Call) -> None:
        self.call = call

    def origins(self, sources: Iterable[Source], seen: set[object] | None = None) -> Iterator[Origin]:
        """Calls that share `seen` trace each source once between them."""
        stack = [(source, False) for source in sources]
        seen = set() if seen is None else seen
        while stack:
            self.call.host.budget.check()
            source, is_picked = stack.pop()
            key = ("run", id(source)) if isinstance(source, Run) else source
            if not source or (key, is_picked) in seen:
                continue
            seen.add((key, is_picked))
            if isinstance(source, Step):
                stack += [(path, is_picked) for path in self._files_read.get(source.id, ())]
            elif origin := self._origin(source, is_picked):
                yield origin
            elif not isinstance(source, Run):
                stack += [(earlier, is_picked) for earlier in self._feeders.get(source, ())]
            elif relay := relay_of(source):
                stack += [(earlier, is_picked or relay.picks) for earlier in self._taken_by(source, relay)]

    def with_members(self, paths: Iterable[str], run: Run) -> Iterator[str]:
        """The paths, and what `run` would take from the folders among them that may be secret."""
        for path in paths:
            yield from not_excluded(self.members(path), path, run)
            yield path

    def members(self, folder: str) -> Iterator[str]:
        yield from (path for path in self._feeders if isinstance(path, str) and path.startswith(f"{folder}/"))
        if self.call.host.files.is_folder(folder):
            yield from secret_files_in(folder, self.call)

    def files_read(self, run: Run) -> list[str]:
        return self._files_read.get(run.step.id, [])

    def _origin(self, source: int | str | Run, is_picked: bool) -> Origin | None:
        call = self.call
        if isinstance(source, Run):
            if operation := operation_of(source, Harm.PRINTS_SECRET):
                name = operation.would.removeprefix("print ")
                return Origin(name, Secret.CREDENTIALS, printer=source, is_one_value=True)
            return Origin(ENVIRONMENT, Secret.SETTINGS, is_one_value=is_picked) if prints_environment(source) else None
        if isinstance(source, int) or source.endswith(_ENCRYPTED):
            return None
        if _PROCESS_ENVIRONMENT.fullmatch(source):
            return Origin(ENVIRONMENT, Secret.SETTINGS)
        secret = secret_in(source, None, call)
        if not (secret and is_protected(source, call)):
            return None
        is_one_value = secret is not Secret.KEY and (is_picked or source.endswith("token"))
        return Origin(f"{secret} from {call.show(source)}", secret, source, is_one_value=is_one_value)

    def _taken_by(self, run: Run, relay: Relay) -> Iterator[Source]:
        yield from input_of(run)
        yield from (pipe for word, pipe in run.pipes.words if relay.words or "/dev/fd/" in word)
        if not (relay.options or relay.archive or relay.packs):
            yield run.step
            return
        files = self.files_read(run)
        if relay.options or relay.archive:
            files = list(paths_named(options_of(run, relay).operands, run.folder, self.call))
        yield from self.with_members(files, run) if relay.packs else files

    @cached_property
    def _files_read(self) -> dict[int, list[str]]:
        """By step. A program without a model may read any file that it is given."""
        files: dict[int, list[str]] = defaultdict(list)
        for effect in self.call.effects:
            if isinstance(effect, Unknown):
                files[effect.step.id] += effect.paths
            elif isinstance(effect, FileEffect) and effect.action in (Action.READ, Action.SEARCH):
                files[effect.step.id] += filter(None, (effect.path, effect.alias))
        return files

    @cached_property
    def _feeders(self) -> dict[int | str, list[Source]]:
        """What goes into each pipe, and into each file that the command writes."""
        feeders: dict[int | str, list[Source]] = defaultdict(list)
        latest_run: dict[int, Run] = {}
        for effect in self.call.effects:
            step = effect.step.id
            if isinstance(effect, Run):
                latest_run[step] = effect
                feeders[effect.pipes.output].append(effect)
                for path in self._unmodelled_outputs(effect):
                    feeders[path].append(effect)
            elif not isinstance(effect, FileEffect):
                continue
            elif effect.cause is Cause.INPUT_REDIRECTION:
                feeders[step].append(effect.path)
            elif effect.destination:
                feeders[effect.destination].append(effect.path)
            elif effect.action in WRITES and not effect.subtree:
                feeders[effect.path].append(effect.origin or latest_run.get(step, step))
        return feeders

    def _unmodelled_outputs(self, run: Run) -> Iterable[str]:
        relay = relay_of(run)
        if not (relay and (relay.options or relay.archive)):
            return ()
        options = options_of(run, relay)
        return paths_named(options.operands[1:2] if relay.archive else options.values("output"), run.folder, self.call)


def input_of(run: Run) -> list[Source]:
    return [run.pipes.input, *run.pipes.here]


def options_of(run: Run, use: Use) -> Parsed:
    return _parser(use.options, syntax_of(program_of(run)).one_dash).parse(run.arguments[1:])


@cache
def _parser(spec: str, single_dash: bool) -> Options:
    return Options(spec, single_dash=single_dash)
