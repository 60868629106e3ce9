"""What a call did to the project's code and documents, of the things that the client has a tool for."""

from collections.abc import Iterator

from hookd.analysis.hand_edits import hand_edits
from hookd.analysis.source_names import has_source_name
from hookd.engine.prediction import Prediction
from hookd.model.effects import Action, Cause, FileEffect
from hookd.model.file_names import TOOL_FOLDERS


def operations_of(call: Prediction) -> set[tuple[str, str]]:
    """Each kind of operation with its program, once however many files it takes."""
    return {(kind, _program(effect)) for kind, effect in _candidates(call) if _is_on_code(effect, call)}


def _candidates(call: Prediction) -> Iterator[tuple[str, FileEffect]]:
    for look in call.looks:
        # What `cp` or a compiler reads is no use of Read.
        if not look.scripts and (look.action is not Action.READ or look.shown or look.view):
            yield look.action.value, look
    for change in hand_edits(call.changes) if call.is_shell else call.changes:
        yield "edit", change


def _is_on_code(effect: FileEffect, call: Prediction) -> bool:
    is_code = has_source_name(effect.path) or (effect.subtree and not effect.changes)
    return is_code and TOOL_FOLDERS.isdisjoint(effect.path.split("/")) and call.zones.is_in_project(effect.path)


def _program(effect: FileEffect) -> str:
    """A redirection goes by what writes to it, as in `cat >`."""
    writer = effect.producers[-1:] if effect.cause is Cause.OUTPUT_REDIRECTION else ()
    return " ".join((*writer, effect.program))
