"""Help and dry runs: commands that only say what they would do."""

from hookd.catalogue.arguments import Arguments, has_anywhere
from hookd.catalogue.options import Option

HELP = frozenset({"--help", "-help", "-?", "--usage", "--generate-cli-skeleton"})
DRY_RUNS = frozenset(
    {"dry-run", "dryrun", "dry_run", "preview-only", "pretend", "what-if", "whatif", "no-act", "simulate", "noop"}
)
DRY_RUN_KINDS = frozenset({"true", "1", "yes", "client", "server"})
REFUSALS = frozenset({"false", "0", "no", "none"})
# Whatever the program, the word after one of these is its value, even if it looks like an option.
TEXT_OPTIONS = frozenset(
    {"--name", "--namespace", "--context", "--profile", "--project", "--region", "--bucket", "--key", "--password"}
    | {"--message", "--description", "--reason", "--comment", "--title", "--label", "--exclude", "--include"}
)


def is_rehearsal(arguments: Arguments) -> bool:
    texts = {option.place + 1 for option in arguments.options if option.word in TEXT_OPTIONS}
    options = [option for option in arguments.options if option.place not in texts]
    return (
        any(map(_asks_for_help, options))
        or _has_help_operand(arguments)
        or _is_dry_run(options)
        or any(has_anywhere(word, arguments) for word in arguments.syntax.dry_run)
    )


def _asks_for_help(option: Option) -> bool:
    """`-h` with a value names a host."""
    return option.word in HELP or (option.word == "-h" and option.value is None)


def _has_help_operand(arguments: Arguments) -> bool:
    certain = [index for index in arguments.operands if index not in arguments.doubtful]
    if not certain:
        return False
    is_first = certain[0] == arguments.operands[0] and not arguments.syntax.many_targets
    return (is_first and arguments.values[certain[0]] == "help") or (
        arguments.syntax.help_last and arguments.values[certain[-1]] == "help"
    )


def _is_dry_run(options: list[Option]) -> bool:
    """The last option that speaks of a dry run decides."""
    for option in reversed(options):
        name, value = option.name.lstrip("-").lower(), (option.value or "").lower()
        if name in DRY_RUNS:
            return value in DRY_RUN_KINDS if "=" in option.word else value not in REFUSALS
        if name.removeprefix("no-") in DRY_RUNS:
            return False
    return False
