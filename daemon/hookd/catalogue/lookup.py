"""Find the catalogue's entries for a command."""

from collections.abc import Iterable, Iterator

from hookd.catalogue.arguments import Arguments, has_anywhere, matches, parsed
from hookd.catalogue.entries import Harm, Operation, listed_programs, operations_of
from hookd.catalogue.names import program_of
from hookd.catalogue.rehearsals import is_rehearsal
from hookd.model.effects import Run
from hookd.model.hosts import host_of, is_loopback


def operation_of(run: Run, harm: Harm = Harm.DESTROYS) -> Operation | None:
    return next(matching_operations(run, harm), None)


def matching_operations(run: Run, harm: Harm = Harm.DESTROYS) -> Iterator[Operation]:
    """The entries with that harm which a run carries out. Help, dry runs and emulators have none."""
    operations = [operation for operation in operations_of(listed_name(run)) if operation.harm is harm]
    if not operations or is_rehearsal(arguments := arguments_of(run)):
        return
    for operation in operations:
        if is_named(operation, arguments) and not _is_excused(operation, run, arguments):
            yield operation


def listed_name(run: Run) -> str:
    return program_of(run, listed_programs())


def arguments_of(run: Run) -> Arguments:
    return parsed(listed_name(run), run.arguments[1:], strictly=True)


def is_named(operation: Operation, arguments: Arguments) -> bool:
    return any(matches(pattern, arguments) for pattern in operation.patterns)


def setting(source: str, run: Run, arguments: Arguments) -> str | None:
    """The value that a command gives to an option or a variable, such as `--namespace|-n` or `$HELM_NAMESPACE`."""
    variables = (value for name, value in run.variables if f"${name}" in source.split("|"))
    return arguments.value_of(source) or next(variables, None)


def is_emulated(sources: Iterable[str], run: Run, arguments: Arguments) -> bool:
    """Whether the first of these options or variables that the command sets leads to this machine."""
    endpoint = next(filter(None, (setting(source, run, arguments) for source in sources)), "")
    return is_loopback(host_of(endpoint))


def _is_excused(operation: Operation, run: Run, arguments: Arguments) -> bool:
    if operation.fed_by and set(operation.fed_by).isdisjoint(run.fed_by):
        return True
    is_harmless = any(has_anywhere(word, arguments) for word in operation.unless)
    return is_harmless or is_emulated(operation.endpoint, run, arguments)
