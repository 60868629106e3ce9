"""Gives each step of a command its id, which stays the same in every round of a loop and in every pass."""

from hookd.model.effects import WHOLE_CALL, Step
from hookd.shell.syntax import nodes

Node = nodes.Simple | nodes.Redirect


class Steps:
    def __init__(self) -> None:
        # Each node is kept, so that no other can take its address.
        self._steps: dict[tuple[int, int], tuple[Step, Node]] = {}
        self._groups: dict[str, int] = {}

    def at(self, node: Node, code: str, caller: Step, within: tuple[int, ...]) -> Step:
        """A function or script that two steps run has different steps for each `caller`."""
        place = id(node), caller.id
        if place not in self._steps:
            number = len(self._steps) + 1
            callers = caller.callers if caller.id in (*within, WHOLE_CALL.id) else (*caller.callers, caller.id)
            self._steps[place] = Step(number, self._groups.setdefault(code, number), within, callers), node
        return self._steps[place][0]
