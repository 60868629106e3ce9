"""Masking secrets in what a call returns, and keeping those masks out of files."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hookd.analysis.env_files import env_secrets
from hookd.analysis.redaction.output import MASK_PATTERN, Leak, find_leaks, masked
from hookd.api import Audience, Call, Context, Decision, Finding
from hookd.engine.written import writes_of
from hookd.model.events import EditFile, ReadFile, RunShell, UseOtherTool
from hookd.model.findings import Rewrite
from hookd.model.paths import is_within, parent
from hookd.model.text import some_of

# A search for secrets is about this many times as fast as the parsing that the budget's sizes are meant for.
SEARCH_SPEEDUP = 32
MAX_VALUES_LOOKED_UP = 200
MAX_PATHS_LOOKED_UP = 200

EXPLANATION = (
    "hookd replaced secrets in this result with `[hookd-masked:…]`. Files and variables still hold the real values. "
    "Refer to a secret by its variable, and never write a mask into a file."
)
KEEP_THE_VALUE = "Use {edit} on text that has no mask in it, append with `>>`, or refer to the secret by its variable."


def mask_output(call: Call) -> Iterator[Rewrite | Context | Finding]:
    outcome = call.event.outcome
    if outcome is None or not call.applies_here:
        return
    call.host.budget.before_processing(sum(map(len, outcome.texts)) // SEARCH_SPEEDUP)
    known = env_secrets(call.host, (effect.path for effect in (*call.looks, *call.changes)))
    found = {text: leaks for text in outcome.texts if (leaks := _leaks_in(text, known, call))}
    if not found or _reads_tracked_file(call):
        return
    values = {leak.value for leaks in found.values() for leak in leaks}
    values -= _tracked_values(values, known, call)
    found = {text: kept for text, leaks in found.items() if (kept := [leak for leak in leaks if leak.value in values])}
    if found and outcome.is_replaceable:
        yield from (Rewrite(text, masked(text, leaks)) for text, leaks in found.items())
        yield Context(EXPLANATION)
    elif found:
        names = some_of(sorted({leak.name for leaks in found.values() for leak in leaks}))
        call_kind = "a call" if outcome.succeeded else "a failed call"
        problem = f"a secret ({names}) went to the model in the output of {call_kind}, which cannot be masked"
        yield Finding(None, problem, "Consider rotating it.", Decision.WARN, audience=Audience.USER)


def written_masks(call: Call) -> Iterator[Finding]:
    """A mask in a file would take the place of the secret, or pass for it."""
    if not any(map(MASK_PATTERN.search, _inputs(call))):
        return
    paths = [*writes_of(call.changes), *(path for unknown in call.unknowns for path in unknown.paths)]
    for path in dict.fromkeys(paths):
        if call.covers(path) and not call.host.files.is_folder(path) and _gains_mask(path, call):
            problem = f"this would write a mask into {call.show(path)}, in place of the secret that it hides"
            yield Finding(path, problem, KEEP_THE_VALUE.format(edit=call.host.client.tools.edit))


def _leaks_in(text: str, known: dict[str, str], call: Call) -> list[Leak]:
    leaks = []
    call.host.budget.check()
    for leak in find_leaks(text, known):
        call.host.budget.check()
        leaks.append(leak)
    return leaks


def _reads_tracked_file(call: Call) -> bool:
    if not isinstance(call.event.request, ReadFile):
        return False
    path = call.looks[0].path
    checkout = call.host.checkout_of(parent(path))
    return bool(checkout and call.host.git.names(checkout, "ls-files", "--", f":(literal){path}"))


def _tracked_values(values: set[str], known: dict[str, str], call: Call) -> set[str]:
    """A `.env` value counts in any tracked file. A token or a key counts only in one that the call prints."""
    checkout = call.host.checkout_of(call.host.cwd)
    if checkout is None:
        return set()
    printed = [look.path for look in call.looks if look.shown and is_within(look.path, checkout)]
    settings, tokens = values.intersection(known), values.difference(known)
    return _in_index(settings, [checkout], checkout, call) | _in_index(tokens, printed, checkout, call)


def _in_index(values: set[str], paths: Sequence[str], checkout: str, call: Call) -> set[str]:
    """The values go to git's input, since any user can read a process's arguments."""
    if not values or not paths:
        return set()
    wanted = sorted(values)[:MAX_VALUES_LOOKED_UP]
    pathspecs = (f":(literal){path}" for path in paths[:MAX_PATHS_LOOKED_UP])
    options = ("--cached", "-I", "-h", "--only-matching", "--fixed-strings", "-f", "-")
    matches = call.host.git.ask(checkout, "grep", *options, "--", *pathspecs, stdin="\n".join(wanted)) or ""
    return {value for value in wanted if value in matches}


def _inputs(call: Call) -> Iterator[str]:
    """The texts that the agent supplied."""
    match call.event.request:
        case RunShell(command):
            yield command
        case EditFile(insertion=insertion):
            yield insertion
        case UseOtherTool(tool_input):
            yield str(tool_input)
    for change in call.changes:
        yield change.content or ""
        yield change.diff.added if change.diff else ""
        yield from (replacement.new for replacement in change.replacements)


def _gains_mask(path: str, call: Call) -> bool:
    """A file whose new text is not known is taken to get the mask."""
    new = call.results.text(path) if call.results.steps(path) else None
    old = call.host.files.read_text(path) or ""
    return new is None or bool(Counter(MASK_PATTERN.findall(new)) - Counter(MASK_PATTERN.findall(old)))
