"""apply_patch, which Codex puts on the PATH of its commands."""

from hookd.model.effects import HOLE
from hookd.model.events import DeleteFile, EditFile, MoveFile, WriteFile
from hookd.model.patches import parse_patch
from hookd.shell.invocation import Invocation
from hookd.shell.programs import program
from hookd.shell.values import Stream


@program("apply_patch", "applypatch")
def apply_patch(run: Invocation) -> None:
    run.makes_parents = True
    text = run.args[0] if run.args else run.inputs([], shown=False)[0].text()
    run.shell.budget.before_processing(len(text))
    try:
        parts = parse_patch(text).parts
    except ValueError:
        if HOLE in text:
            run.change_below(".")
        return
    for part in parts:
        match part:
            case WriteFile(path, content):
                run.write(path, Stream(content))
            case EditFile(path, diff=diff):
                run.edit(path, diff=diff)
            case DeleteFile(path):
                run.delete(path)
            case MoveFile(path, destination, diff):
                run.move(path, destination)
                if diff:
                    run.edit(destination, diff=diff)
