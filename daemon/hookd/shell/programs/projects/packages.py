"""Package and environment managers for Python, Ruby and PHP, and for the system."""

import re
from typing import NamedTuple

from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed, leading
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import enter
from hookd.shell.programs.projects import install, nearest


class Manager(NamedTuple):
    manifest: str
    lock: str
    folder: str = ""
    edits: tuple[str, ...] = ("add", "remove")  # subcommands that change the manifest, when given a package
    relocks: tuple[str, ...] = ("update", "lock")


MANAGERS = {
    "uv": Manager("pyproject.toml", "uv.lock", ".venv", relocks=("lock",)),
    "poetry": Manager("pyproject.toml", "poetry.lock"),
    "pdm": Manager("pyproject.toml", "pdm.lock", ".venv"),
    "pipenv": Manager("Pipfile", "Pipfile.lock", edits=("install", "uninstall")),
    "pixi": Manager("pixi.toml", "pixi.lock", ".pixi"),
    "bundle": Manager("Gemfile", "Gemfile.lock"),
    "composer": Manager("composer.json", "composer.lock", "vendor", edits=("require", "remove")),
}
ENVIRONMENTS = ("hatch", "rye", "conda", "mamba", "micromamba", "pipx", "pyenv", "rbenv", "asdf", "pip", "gem", "brew")
QUERIES = {"list", "ls", "show", "info", "freeze", "search", "outdated", "check", "which", "versions", "help", "index"}

VALUES = (
    "C,directory,cwd,working-dir= project= p,python,prefix= n,name= e,environment= w,with= with-editable= "
    "with-requirements= from,spec= extra= G,group= only-group= no-group= package= env-file= index= default-index= "
    "i,index-url= extra-index-url= f,find-links= cache-dir= config-file= color= P,upgrade-package= "
    "exclude-newer= resolution= prerelease= link-mode= pip-args= m,module help,h version,V U,upgrade"
)
LEADING = leading(VALUES)
ANYWHERE = Options(f"{VALUES} o,output-file,output= t,target= r,requirement= c,constraint= report= script=")

_VERSION = re.compile(r"[@=<>~!\[].*")


@program(*MANAGERS, *ENVIRONMENTS)
@takes(VALUES, in_order=True)
def manager(run: Invocation, options: Parsed) -> None:
    action, *rest = options.operands or ["install" if run.name == "bundle" else "help"]
    if action == "tool" and rest[:1] == ["run"]:
        run.execute(["uvx", *rest[1:]], cwd=options.value("C"))
    elif action == "run" and run.name == "pipx":
        run.execute(["uvx", *rest])
    elif action in ("run", "exec"):
        enter(run, options.value("C"))
        _run(run, rest)
    elif action == "format" and run.name == "uv":
        run.execute(["ruff", "format", *(word for word in rest if word != "--")], cwd=options.value("C"))
    elif action not in QUERIES and not (action in ("pip", "tool", "python") and QUERIES.intersection(rest[:1])):
        _manage(run, action)


def _run(run: Invocation, words: list[str]) -> None:
    options = LEADING.parse(words)
    enter(run, options.value("C"))
    command = options.operands
    if options.has("help") or not command:
        return
    if run.name == "uv" and not options.has("no-sync", "no-project") and nearest(run, "pyproject.toml"):
        run.unknown("it first brings the environment and the lock file up to date")
    if options.has("m"):
        command = ["python", "-m", *command]
    elif command[0] == "-" or command[0].endswith(".py") or options.has("s", "script"):
        command = ["python", *command]
    run.execute(command)


def _manage(run: Invocation, action: str) -> None:
    options = ANYWHERE.parse(run.args)
    if options.has("help", "dry-run", "check"):
        return
    enter(run, options.value("C"))
    if {"compile", "export"}.intersection(options.operands[:2]) and (output := options.value("o")):
        run.write(output)
    if "install" in options.operands[:2] and (target := options.value("t")):
        run.change_below(target)
    spec = MANAGERS.get(run.name)
    if script := options.value("script"):
        spec = None
        if action in ("add", "remove"):
            run.edit(script)
    if spec is None or action not in (*spec.edits, *spec.relocks, "install", "sync"):
        run.unknown("installing runs the packages' own code")
        return
    enter(run, options.value("project"))
    edits = action in spec.edits and len(options.operands) > 1
    relocks = (edits or action in spec.relocks or options.has("U", "P")) and not options.has("frozen", "locked")
    install(run, spec.manifest, [spec.lock], "" if action == "lock" else spec.folder, edits=edits, relocks=relocks)


@program("uvx")
@takes(VALUES, in_order=True)
def uvx(run: Invocation, options: Parsed) -> None:
    if options.operands:
        name, *arguments = options.operands
        run.execute([_VERSION.sub("", name), *arguments], cwd=options.value("C"))
