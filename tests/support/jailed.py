"""Holds a table's row against both the model and the real program."""

from hookd.model.effects import FileEffect, Unknown
from tests.support.programs import require


def check_against_bash(lab, command, expected, *programs):
    """`expected` names the files that end up different, which the model must predict exactly."""
    before = lab.snapshot()
    effects = lab.effects(command)
    assert all(effect.action == "create" for effect in effects if isinstance(effect, Unknown))
    predicted = set()
    for effect in effects:
        if isinstance(effect, FileEffect) and effect.changes and effect.path.startswith(f"{lab.project}/"):
            name = lab.short(effect.path)
            if not effect.subtree:
                predicted.add(name)
            elif effect.action != "create":
                predicted |= {file for file in before if file.startswith(f"{name}/")}
    predicted = {name for name in predicted if not (lab.project / name).is_dir() or name in before}
    assert predicted == set(expected.split())

    require("bwrap", *programs)
    lab.run_jailed(command)
    after = lab.snapshot()
    assert {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)} == predicted
