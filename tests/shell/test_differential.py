"""Generated commands run in real bash and zsh, in a jail. Every file that one changes has to have been predicted."""

import glob
import shutil
from fnmatch import fnmatchcase

import pytest

from hookd.model.effects import HOLE, FileEffect, Unknown
from hookd.model.paths import is_within
from tests.shell.generator import generate
from tests.support.programs import require

BATCHES = 4


def is_predicted(path, effects):
    changes = [effect for effect in effects if isinstance(effect, FileEffect) and effect.changes]
    return any(path == effect.path or (effect.subtree and is_within(path, effect.path)) for effect in changes)


def is_admitted_unknown(path, effects):
    for effect in effects:
        if isinstance(effect, Unknown):
            pattern = glob.escape(effect.target or HOLE).replace(HOLE, "*")
            if fnmatchcase(path, pattern) or (effect.subtree and fnmatchcase(path, f"{pattern}/*")):
                return True
    return False


@pytest.mark.parametrize("batch", range(BATCHES))
@pytest.mark.parametrize(("shell", "count"), [("bash", 120), ("zsh", 40)])
def test_predictions_cover_what_the_shell_does(lab, lab_template, request, batch, shell, count):
    require("bwrap", "ed", "gawk", "node", "patch", "perl", "rsync", shell)
    lab.shell = shell
    count *= 50 if request.config.getoption("--long") else 1
    missed, predicted, unknown = [], 0, 0
    for seed in range(batch, count, BATCHES):
        lab.bash("git update-index --refresh")  # or git rewrites copied files that it need not
        command = generate(seed)
        effects, before = lab.effects(command), lab.snapshot()
        lab.run_jailed(command)
        after = lab.snapshot()
        for name in before.keys() | after.keys():
            if before.get(name) == after.get(name):
                continue
            if is_predicted(f"{lab.project}/{name}", effects):
                predicted += 1
            elif is_admitted_unknown(f"{lab.project}/{name}", effects):
                unknown += 1
            else:
                missed.append(f"seed {seed} changed {name}: {command}")
        shutil.rmtree(lab.project)
        shutil.copytree(lab_template, lab.project, symlinks=True)
    print(f"{predicted} changed files predicted, {unknown} under an unknown, {len(missed)} missed")
    assert not missed, "\n".join(missed)
    assert predicted > 10 * unknown  # calling everything unknown is no pass
