"""Tasks that a project names in package.json or mise.toml, and mise itself."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from hookd.model.effects import HOLE
from hookd.model.paths import child, parent
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed, leading, without_dashes
from hookd.shell.programs import program
from hookd.shell.programs.files import enter, save
from hookd.shell.programs.projects import nearest, setting, texts

MISE_OPTIONS = (
    "C,cd= n,dry-run h,help V,version "
    "other,E,env,j,jobs,t,tool,s,shell,o,output,timeout,allow-env,allow-net,allow-read,allow-write="
)
MISE, MISE_EXEC = leading(MISE_OPTIONS), Options(f"{MISE_OPTIONS} c,command=")
MISE_USE = Options("g,global p,path,file= e,env= j,jobs= n,dry-run c,check h,help")
MISE_FILES = ("mise.local.toml", "mise.toml", ".mise.toml")
MISE_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
MISE_QUERIES = {"ls", "list", "ls-remote", "tasks", "which", "where", "current", "env", "doctor", "version", "help"}

NOT_FOUND = "it runs a task that hookd cannot find"
_TEMPLATE = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}")


def has_package_script(run: Invocation, name: str) -> bool:
    return isinstance(setting(run, nearest(run, "package.json"), "scripts", name), str)


def run_package_script(run: Invocation, name: str, arguments: Sequence[str], *, hooks: bool = True) -> None:
    """Run a package's script; with `hooks`, between its `pre` and `post` scripts."""
    manifest = nearest(run, "package.json")
    if manifest is None or not has_package_script(run, name):
        run.unknown(NOT_FOUND)
        return
    for step in (f"pre{name}", name, f"post{name}") if hooks else (name,):
        for code in texts(setting(run, manifest, "scripts", step)):
            with _task(run, manifest, step, arguments) as is_new:
                if is_new:
                    _run_line(run, code, arguments if step == name else (), parent(manifest))
    run.status = None


@program("mise")
def mise(run: Invocation) -> None:
    options = MISE.parse(run.args)
    enter(run, options.value("C"))
    action, *rest = options.operands or ["help"]
    if action == "tasks" and rest[:1] == ["run"]:
        action, *rest = rest
    if action in ("exec", "x"):
        options = MISE_EXEC.parse(rest)
        _, command = options.split_at_dashes()
        run.execute(["sh", "-c", *options.values("c")] if options.has("c") else command, cwd=options.value("C"))
    elif action in ("run", "r"):
        options = MISE.parse(rest)
        enter(run, options.value("C"))
        for is_separator, words in groupby(options.operands or ["default"], ":::".__eq__):
            if not is_separator and not options.has("n", "h"):
                name, *arguments = words
                _run_mise_task(run, name, without_dashes(arguments))
    elif action in ("use", "unuse", "set", "unset", "fmt"):
        _configure(run, action, MISE_USE.parse(rest))
    elif action not in MISE_QUERIES:
        _run_mise_task(run, action, without_dashes(rest))


def _configure(run: Invocation, action: str, options: Parsed) -> None:
    """These commands of mise's own outrank a task of the same name."""
    if options.has("n", "c", "h") or not (options.operands or action == "fmt"):
        return
    if not options.has("g", "p", "e"):
        save(run, nearest(run, "mise.toml", ".mise.toml") or "mise.toml")
    run.unknown("it changes mise's settings, and may install tools", options.values("p"))


def _run_mise_task(run: Invocation, name: str, arguments: Sequence[str]) -> None:
    path = nearest(run, *MISE_FILES)
    task = setting(run, path, "tasks", name)
    if path is None or task is None:
        file = nearest(run, *(f"{folder}/{name.replace(':', '/')}" for folder in MISE_TASK_FOLDERS))
        if file:
            is_own = run.files.is_as_on_disk(file)
            with run.shell.setting(task_arguments=_outermost_arguments(run, arguments) if is_own else None):
                run.execute([file, *arguments], cwd=parent(path) if path else None)
        else:
            run.unknown(NOT_FOUND)
        return
    task = task if isinstance(task, dict) else {"run": task}
    lines = [_fill_in(line, path) for line in texts(task.get("run"))]
    folder = run.files.resolve(_fill_in("".join(texts(task.get("dir"))), path), parent(path))
    with _task(run, path, name, arguments) as is_new:
        if not is_new:
            return
        for dependency in texts(task.get("depends")) + texts(task.get("depends_post")):
            first, *rest = dependency.split() or [""]
            _run_mise_task(run, first, rest)
        for file in texts(task.get("file")):
            run.execute([child(parent(path), file), *arguments], cwd=folder)
        if task.keys() & {"env", "shell"} or (isinstance(task.get("run"), list) and len(task["run"]) > len(lines)):
            run.unknown("the task has settings that hookd does not follow")
        for number, line in enumerate(lines, 1):
            if not line.startswith("#!"):
                _run_line(run, line, arguments if number == len(lines) else (), folder)
            elif line.partition("\n")[0].endswith("sh"):
                run.execute_shell(line, ["sh", *arguments], cwd=folder)
            else:
                run.unknown("the task is not a shell script", list(arguments))
    run.status = None


def _fill_in(template: str, path: str) -> str:
    return _TEMPLATE.sub(lambda found: parent(path) if found[0].strip("{ }") == "config_root" else HOLE, template)


def _run_line(run: Invocation, code: str, arguments: Sequence[str], folder: str) -> None:
    run.execute_shell(f"{code.rstrip()} {shlex.join(arguments)}", cwd=folder)


def _outermost_arguments(run: Invocation, arguments: Sequence[str]) -> tuple[str, ...]:
    return tuple(arguments) if run.shell.task_arguments is None else run.shell.task_arguments


@contextmanager
def _task(run: Invocation, path: str, name: str, arguments: Sequence[str]) -> Iterator[bool]:
    """Mark effects as those of the project's own script. False for a task that is running already."""
    shell, call = run.shell, f"{path} {name}"
    shell.budget.check()
    if call in shell.calls:
        run.unknown("the task runs itself", list(arguments))
        yield False
        return
    is_own = run.files.is_as_on_disk(path) and not any(HOLE in word for word in arguments)
    with shell.setting(
        calls=(*shell.calls, call),
        scripts=shell.scripts if shell.scripts[-1:] == (path,) else (*shell.scripts, path),
        within=(),
        script_arguments=tuple(arguments) if is_own else None,
        task_arguments=_outermost_arguments(run, arguments) if is_own else None,
    ):
        yield True
