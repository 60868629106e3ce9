"""Lists, branches and loops.

Each function takes one state and returns the states that may follow. Code that cannot run still counts, as possible:
`false && rm x` is how people probe a guard. The exception is a branch that a loop's own data rules out.
A branch for a missing file is taken as if the file were missing: `[ -f .env ] || cp a .env` overwrites nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from hookd.model.effects import HOLE
from hookd.shell.expansion import Expander
from hookd.shell.globs import matcher
from hookd.shell.state import Jump, State, merged
from hookd.shell.syntax import nodes
from hookd.shell.syntax.nodes import Command

if TYPE_CHECKING:
    from hookd.shell.interpreter import Shell

NOTHING = nodes.Sequence(())

Runner = Callable[[State], list[State]]


def each(shell: Shell, states: list[State], runner: Runner) -> list[State]:
    """Go on from every state that is still running."""
    if len(states) == 1:
        return states if states[0].jump else runner(states[0])
    with shell.doubting():
        return merged([after for state in states for after in ([state] if state.jump else runner(state))])


def branch(shell: Shell, state: State, on_success: Runner | None, on_failure: Runner | None) -> list[State]:
    if state.status is None:
        sides = [(on_success, state.fork(True)), (on_failure, state.fork(False))]
        outcomes = []
        for runner, side in sides:
            with shell.doubting():
                outcomes += runner(side) if runner else [side]
        return merged(outcomes)
    live, dead = (on_success, on_failure) if state.status else (on_failure, on_success)
    if dead and not _rules_out(shell, state):
        with shell.doubting(), shell.files.without(state.by_file):
            dead(state.child())
    return live(state) if live else [state]


def _rules_out(shell: Shell, tested: State) -> bool:
    return tested.by_data and shell.trusts_tests


def run_sequence(shell: Shell, node: nodes.Sequence, state: State) -> list[State]:
    states = [state]
    for index, command in enumerate(node.commands):
        if all(state.jump for state in states):
            if states[0].jump is Jump.EXIT and not shell.trusts_tests:
                unreachable = states[0].child()
                unreachable.jump = None
                with shell.doubting():
                    run_sequence(shell, nodes.Sequence(node.commands[index:]), unreachable)
            break
        states = each(shell, states, shell.runner(command))
    return states


def run_and_or(shell: Shell, node: nodes.AndOr, state: State) -> list[State]:
    # When the whole call is known to have succeeded, so has every link of the `&&` chain that ends it.
    all_ran = node is shell.succeeded and all(operator == "&&" for operator, _ in node.rest)
    running, skipping = shell.run(node.first, state), list[State]()
    doubt, removals = shell.doubt, len(shell.files.removals)
    unreachable: State | None = None
    last = ""
    for operator, command in node.rest:
        if operator != last:
            running, skipping, unreachable, last = running + skipping, [], None, operator
        wanted, proceeding = operator == "&&", []
        for current in running:
            if all_ran or (current.status is wanted and not current.jump):
                proceeding.append(current)
                continue
            if current.status is None and not current.jump:
                proceeding.append(current.fork(wanted))
                current.status = not wanted
            skipping.append(current)
        skipping = merged(skipping)
        shell.doubt = doubt + bool(skipping)
        if proceeding:
            running = each(shell, merged(proceeding), shell.runner(command))
            continue
        running = []
        if not (skipping[0].jump or _rules_out(shell, skipping[0])):
            with shell.files.without(skipping[0].by_file):
                unreachable = shell.run(command, unreachable or skipping[0].fork(wanted))[0]
    shell.doubt = doubt
    if skipping:
        shell.files.doubt_removals(removals)
    return merged(running + skipping)


def run_if(shell: Shell, node: nodes.If, state: State) -> list[State]:
    (condition, body), *others = node.branches
    otherwise = shell.runner(nodes.If(tuple(others), node.otherwise) if others else node.otherwise or NOTHING)
    return each(shell, shell.run(condition, state), lambda tested: branch(shell, tested, shell.runner(body), otherwise))


def run_case(shell: Shell, node: nodes.Case, state: State) -> list[State]:
    words = Expander(shell, state)
    subject = words.text(node.subject)
    outcomes: list[State] = []
    undecided, is_decided = False, False
    for index, arm in enumerate(node.arms):
        patterns = [words.pattern(pattern) for pattern in arm.patterns]
        may_match = HOLE in subject + "".join(patterns) and "*" not in patterns
        matches = not may_match and any(matcher(pattern)(subject) for pattern in patterns)
        body = nodes.Sequence(tuple(_fallen_through(node.arms[index:])))
        if matches and not undecided and not is_decided:
            outcomes += shell.run(body, state.fork(True))
        elif (may_match or matches) and not is_decided:
            undecided = True
            with shell.doubting():
                outcomes += shell.run(body, state.fork(True))
        elif node.subject.literal is not None or not shell.trusts_tests:
            with shell.doubting():
                shell.run(body, state.child())
        is_decided |= matches and arm.terminator != ";;&"
    return merged(outcomes if is_decided else [*outcomes, state])


def _fallen_through(arms: Sequence[nodes.CaseArm]) -> list[Command]:
    last = next((index for index, arm in enumerate(arms) if arm.terminator != ";&"), len(arms))
    return [arm.body for arm in arms[: last + 1]]


def run_for(shell: Shell, node: nodes.For, state: State) -> list[State]:
    start = len(shell.provenance.expanded)
    items = state.arguments[1:] if node.words is None else Expander(shell, state).fields(node.words)
    shell.provenance.set_variable(node.name, shell.provenance.take(start))
    states = [state]
    with shell.setting(trusts_tests=True):
        for item in shell.skimmer.rounds(shell, items, state.cwd):

            def turn(current: State, item: str = item) -> list[State]:
                current.assign(node.name, item)
                return _repeat(shell, node.body, current) if HOLE in item else _turn(shell, node.body, current)

            states = each(shell, states, turn)
    return _after_loop(states)


def run_arithmetic_for(shell: Shell, node: nodes.ArithmeticFor, state: State) -> list[State]:
    Expander(shell, state).number(node.header)
    return _after_loop(_repeat(shell, node.body, state))


def run_while(shell: Shell, node: nodes.While, state: State) -> list[State]:
    """A loop that reads known input is followed line by line. Any other runs an unknown number of times."""
    condition = nodes.Pipeline((node.condition,), negated=True) if node.until else node.condition
    states, position = [state], shell.stdin.position
    while True:
        start = shell.stdin.position
        states = each(shell, states, shell.runner(condition))
        has_read, position = shell.stdin.position > position, shell.stdin.position
        going = [state for state in states if not state.jump and state.status is not False]
        if not (has_read and going):
            break
        with shell.setting(trusts_tests=True):
            states = each(shell, states, lambda current: _turn(shell, node.body, current))
        if shell.skimmer.is_due(shell, len(shell.stdin.text())) and (end := shell.stdin.sole_line_end(start)):
            return _after_loop(_skim_input(shell, nodes.If(((condition, node.body),), None), states, end))
    if any(state.status is False and state.by_data for state in states):
        return _after_loop(states)
    body = nodes.Sequence((node.body, condition))
    return _after_loop(each(shell, states, lambda current: _repeat(shell, body, current)))


def _skim_input(shell: Shell, one_round: Command, states: list[State], end: str) -> list[State]:
    """Give each line that is left a round of its own. What the loop leaves unread is then unknown."""
    lines = shell.stdin.text().removesuffix(end).split(end)
    for line in shell.skimmer.skim(shell, lines, states[0].cwd):
        stdin = shell.stdin.copy()
        stdin.chunks = [line + end]
        with shell.setting(stdin=stdin, trusts_tests=True):
            states = each(shell, states, partial(_repeat if HOLE in line else _turn, shell, one_round))
    shell.stdin.chunks, shell.stdin.position = [HOLE], 0
    return states


def _turn(shell: Shell, body: Command, state: State) -> list[State]:
    states = shell.run(body, state)
    for after in states:
        after.jump = None if after.jump is Jump.CONTINUE else after.jump
    return merged(states)


def _repeat(shell: Shell, body: Command, state: State) -> list[State]:
    """Once as things are, and once more with whatever that changed left unknown."""
    with shell.doubting():
        once = _turn(shell, body, state.fork(None))
        later = state.fork(None)
        for after in once:
            later.widen(after)
        later.jump = None
        return merged([state, *once, *([] if later.is_like(state) else _turn(shell, body, later))])


def _after_loop(states: list[State]) -> list[State]:
    for state in states:
        state.jump = None if state.jump is Jump.BREAK else state.jump
        state.status, state.by_data = None, False
    return merged(states)
