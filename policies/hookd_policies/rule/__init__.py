"""Your own rules, about a program and its arguments, an effect on files, added text, or a tool and its input.

    [[rule]]
    name = "use-pnpm"
    program = "npm"
    args = ["install|ci"]
    reason = "This project uses pnpm. Run pnpm install."
    stop = ["sudo npm --silent install"]
    pass = ["npm run install-hooks"]

    [[rule]]
    name = "keep-migrations"
    effect = ["delete", "move"]
    paths = ["migrations/"]

    [[rule]]
    name = "no-focused-tests"
    added = '\\b(it|describe)\\.only\\('
    paths = ["*.test.ts"]

    [[rule]]
    name = "merges-need-a-person"
    tool = "mcp__github__merge_*"
    action = "ask"

    [[rule]]
    name = "no-dropping"
    tool = "mcp__db__query"
    input = { sql = '(?i)\\bdrop\\b' }

The first stops `npm install` behind a wrapper, in a script and in `npm run setup`, and leaves `echo npm install`
alone. A call has to meet every key of a rule. Only `name` and one thing to match are required, and no inner profile
can relax or remove a rule.

- `name`: what messages and the ledger call the rule.
- `program`: a name or glob, or a list of them. Its folder and version do not count, so `pip` is also `/bin/pip3`.
- `args`: globs that the program's arguments have to match. `|` separates alternatives, and `!` in front rules a word
  out. A plain first word is the subcommand, so `["push"]` matches `git -C x push` and not `git stash push`. Other
  words follow in order, with anything between them. Options stand anywhere, and `-f` also matches `-fu`.
  Only a few other names are known, such as `-f` for git's `--force`, so list them: `"--no-verify|-n"`.
- `effect`: one or a list of `read`, `search`, `list`, `create`, `overwrite`, `append`, `edit`, `delete`, `move` and
  `change-mode`. `write` stands for create, overwrite, append and edit, and `change` for all but the first three.
- `paths`: the files that count; by default all. Alone, it means any change to them. With only `program` or `tool`, it
  means any use of them, or a program that runs in such a folder.
- `added`: a regular expression (RE2) for text that a write adds. `^` and `$` match at each line. Where the new text is
  not known before the call, it is reported afterwards.
- `tool`: a tool's name or a glob, or a list of them. MCP tools are called `mcp__server__tool`.
- `input`: a regular expression (RE2) for each key of the tool's input, for built-in and MCP tools alike. Each has to
  be found in its key's value, so a call without the key passes. `"options.force"` names a nested key. In a list or an
  object any value counts, and numbers, `true` and `false` are matched as text. `^` and `$` match at each line.
- `action`: `deny` by default.
- `stop`, `pass`: examples for `hookd test`, which this rule must and must not fire on.
"""

from collections.abc import Iterator

from hookd.api import Call, FileEffect, Finding, Moment, Run, Unknown, WrittenFile, policy
from hookd.model.text import shorten, some_of
from hookd_policies.rule.settings import Settings


@policy("rule")
def rule(call: Call, settings: Settings) -> Iterator[Finding]:
    runs = _matching_runs(call, settings)
    if runs is None:
        return
    remedy = "" if settings.reason else "A rule here forbids that. Find another way, or ask the user."
    if settings.added:
        yield from _additions(call, settings, runs, call.written_files(), "would get", remedy)
    elif (settings.effect or settings.paths) and (reached := call.reached(_touches(call, settings, runs))):
        for effect, paths in reached:
            certain = isinstance(effect, FileEffect) or not settings.actions
            yield Finding(paths[0], _describe(call, effect, paths), remedy, certain=certain, also=tuple(paths[1:]))
    elif not settings.effect and (problem := _forbidden_use(call, settings, runs)):
        yield Finding(None, problem, remedy)


@policy("rule", at=Moment.AFTER_CALL)
def rule_afterwards(call: Call, settings: Settings) -> Iterator[Finding]:
    runs = _matching_runs(call, settings)
    if runs is not None:
        unseen = (file for file in call.written_files() if not file.was_foreseen)
        yield from _additions(call, settings, runs, unseen, "now has", "" if settings.reason else "Take it out again.")


def _matching_runs(call: Call, settings: Settings) -> list[Run] | None:
    """The runs that the rule matches: None if its tool or program is absent, empty if it names no program."""
    runs = list(filter(settings.takes_run, call.runs)) if settings.program else []
    is_named = bool(runs) if settings.program else settings.takes_tool(call.event.tool, *call.event.tool_aliases)
    return runs if is_named and settings.takes_input(call.event.tool_input, call.host.budget) else None


def _forbidden_use(call: Call, settings: Settings, runs: list[Run]) -> str | None:
    """The problem to report for a rule that forbids any use of a tool or a program."""
    if settings.input and not settings.program and call.applies_here:
        keys = some_of([f"`{key}`" for key in settings.input])
        return f"this call uses {shorten(call.event.tool, 80)} with a forbidden value for {keys}"
    if settings.tool and call.applies_here:
        return f"this call uses {shorten(call.event.tool, 80)}"
    for run in runs:
        if call.covers(run.folder, is_folder=True) or (call.applies_here and not call.excludes(run.folder)):
            script = f" (in {call.show(run.scripts[-1])})" if run.scripts else ""
            return f"this would run `{call.quote(run.arguments, 80)}`{script}"
    return None


def _touches(call: Call, settings: Settings, runs: list[Run]) -> Iterator[FileEffect | Unknown]:
    steps, actions = {run.step for run in runs}, settings.actions
    effects: tuple[FileEffect | Unknown, ...] = (*call.changes, *call.looks, *call.unknowns)
    for effect in effects:
        is_wanted = not actions or (effect.action in actions if effect.action else settings.suspects_any_program)
        if is_wanted and (not runs or effect.step in steps):
            yield effect


def _describe(call: Call, effect: FileEffect | Unknown, paths: list[str]) -> str:
    if isinstance(effect, FileEffect) and not effect.changes:
        return f"`{effect.program}` would {effect.action} {call.show_some(paths)}"
    return call.describe(effect, paths)


def _additions(
    call: Call, settings: Settings, runs: list[Run], files: Iterator[WrittenFile], verb: str, remedy: str
) -> Iterator[Finding]:
    written = {effect.path for effect in _touches(call, settings, runs) if isinstance(effect, FileEffect)}
    for file in files:
        if (settings.program or settings.effect) and file.path not in written:
            continue
        if spots := file.added(lambda text: settings.find(text, call.host.budget.check)):
            lines = list(dict.fromkeys(str(spot.line) for spot in spots))
            where = f"{'lines' if len(lines) > 1 else 'line'} {some_of(lines)}"
            yield Finding(file.path, f"{call.show(file.path)} {verb} `{shorten(spots[0].text, 60)}` on {where}", remedy)
