"""The files that the journal has to hold before a call, whether or not it covers their folder."""

from collections.abc import Iterator

from hookd.analysis.zones import KERNEL_FOLDERS, Zones
from hookd.config.rules import Plan
from hookd.engine.prediction import Prediction
from hookd.model.events import Moment
from hookd.model.paths import is_within


def files_to_keep(prediction: Prediction, plan: Plan) -> list[str]:
    """Unsaved work at risk, files that the call names outside the project, and those that a rule reads afterwards."""
    if not prediction.may_write:
        return []
    host = prediction.host
    zones = Zones(host, prediction.session.summary.project or host.project_of(host.cwd))
    paths = dict.fromkeys(path for risk in prediction.risks for path in risk.files)
    for path in _named_files(prediction):
        host.budget.check()
        if path in paths:
            continue
        is_elsewhere = not (zones.root and is_within(path, zones.root)) and not zones.is_worthless(path)
        if is_elsewhere or any(rule.scope.covers(path, False, host) for rule in plan.active[Moment.AFTER_CALL]):
            paths[path] = None
    return list(paths)


def _named_files(prediction: Prediction) -> Iterator[str]:
    for change in prediction.changes:
        if not (change.subtree or change.path.startswith(KERNEL_FOLDERS)):
            yield change.path
    if not prediction.is_shell:
        yield from (path for unknown in prediction.unknowns for path in unknown.paths)
