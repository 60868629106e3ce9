"""A project's plug-in is off once its file changes, so changing it is a person's decision."""

from collections.abc import Iterator

from hookd.api import Call, Decision, Finding
from hookd.model.paths import parent

from .reach import discards_project, reaches


def before(call: Call) -> Iterator[Finding]:
    for layer in call.layers:
        for plugin in layer.plugins:
            if plugin in call.plan.waiting_plugins or not call.covers(plugin.path):
                continue
            paths = (plugin.path, call.host.files.resolve(plugin.path))
            for change in call.changes:
                is_reached = any(reaches(change, path) for path in paths)
                if is_reached and not discards_project(change, parent(layer.path), call):
                    problem = f"{call.describe(change, [plugin.path])}, which holds one of hookd's rules"
                    yield Finding(plugin.path, problem, "Changing it is the user's decision.", Decision.ASK)
                    break
