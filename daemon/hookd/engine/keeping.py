"""The files that the journal has to hold before a call, whether or not it covers their folder."""

from hookd.config.rules import Plan
from hookd.engine.prediction import Prediction
from hookd.model.events import Moment
from hookd.model.paths import is_within

_KERNEL_FOLDERS = ("/dev/", "/proc/", "/sys/")


def files_to_keep(prediction: Prediction, plan: Plan) -> list[str]:
    """Unsaved work at risk, files that the call names outside the project, and those that a rule reads afterwards."""
    if not prediction.may_write:
        return []
    host, zones = prediction.host, prediction.zones
    paths = [path for risk in prediction.risks for path in risk.files]
    named = [change.path for change in prediction.changes if not change.subtree]
    if not prediction.is_shell:
        named += (path for unknown in prediction.unknowns for path in unknown.paths)
    project = host.project_of(host.cwd)
    for path in named:
        host.budget.check()
        is_elsewhere = zones.is_vital(project) or not is_within(path, project)
        is_read_afterwards = any(rule.scope.covers(path, False, host) for rule in plan.active[Moment.AFTER_CALL])
        if (is_read_afterwards or (is_elsewhere and not zones.is_disposable(path))) and not path.startswith(
            _KERNEL_FOLDERS
        ):
            paths.append(path)
    return list(dict.fromkeys(paths))
