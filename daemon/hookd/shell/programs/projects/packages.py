"""Package and environment managers for Python, Ruby and PHP, and for the system."""

import re
from typing import NamedTuple

from hookd.model.paths import name_of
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

_SHARED = (
    "project= help,h version,V U,upgrade P,upgrade-package= other,p,python,prefix,extra,G,group,package,env-file,index,"
    "i,index-url,extra-index-url,f,find-links,cache-dir,color,from,spec,w,with= "
)
_UV = _SHARED + (
    "folder,directory= m,module s,script no-sync no-build no-binary no-sources no-editable no-build-isolation "
    "reinstall refresh other,C,config-setting,config-file,c,constraints,b,build-constraints,overrides,with-editable,"
    "with-requirements,only-group,no-group,no-extra,default-index,index-strategy,keyring-provider,resolution,"
    "prerelease,fork-strategy,exclude-newer,link-mode,python-platform,torch-backend,allow-insecure-host,"
    "reinstall-package,refresh-package,no-build-package,no-binary-package,no-build-isolation-package= "
)
_OTHERS = _SHARED + "folder,C,directory,cwd,working-dir= n,name= e,environment= pip-args= pre "
_INSTALLING = "o,output-file,output= t,target= r,requirement,requirements= c,constraint= e= report= script="

# Before a command that the manager runs, and among the packages that it installs.
LEADING = dict.fromkeys((*MANAGERS, *ENVIRONMENTS), leading(_OTHERS)) | {"uv": leading(_UV)}
ANYWHERE = dict.fromkeys(LEADING, Options(_OTHERS + _INSTALLING)) | {"uv": Options(_UV + _INSTALLING)}

_VERSION = re.compile(r"\s*[@=<>~!\[(;].*")
_DISTRIBUTION = re.compile(r"(?:.*/)?([\w.-]+?)-\d[^/]*\.(?:whl|tar\.gz|zip)")


@program(*MANAGERS, *ENVIRONMENTS)
def manager(run: Invocation) -> None:
    options = LEADING[run.name].parse(run.args)
    if options.has("help", "version"):
        return
    action, *rest = options.operands or ["install" if run.name == "bundle" else "help"]
    if action == "tool" and rest[:1] in (["run"], ["uvx"]):
        run.execute(["uvx", *rest[1:]], cwd=options.value("folder"))
    elif action == "run" and run.name == "pipx":
        run.execute(["uvx", *rest])
    elif action in ("run", "exec"):
        enter(run, options.value("folder"))
        _run(run, rest)
    elif action == "format" and run.name == "uv":
        run.execute(["ruff", "format", *(word for word in rest if word != "--")], cwd=options.value("folder"))
    elif action not in QUERIES and not (action in ("pip", "tool", "python") and QUERIES.intersection(rest[:1])):
        _manage(run, action)


def _run(run: Invocation, words: list[str]) -> None:
    options = LEADING[run.name].parse(words)
    enter(run, options.value("folder"))
    command = options.operands
    if options.has("help") or not command:
        return
    if run.name == "uv" and not options.has("no-sync", "no-project") and nearest(run, "pyproject.toml"):
        run.unknown("it first brings the environment and the lock file up to date")
    if options.has("m"):
        command = ["python", "-m", *command]
    elif command[0] == "-" or command[0].endswith(".py") or options.has("s"):
        command = ["python", *command]
    run.execute(command)


def _manage(run: Invocation, action: str) -> None:
    options = ANYWHERE[run.name].parse(run.args)
    if options.has("help", "dry-run", "check"):
        return
    enter(run, options.value("folder"))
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
@takes(_UV + "pip-args=", in_order=True)
def uvx(run: Invocation, options: Parsed) -> None:
    if options.operands:
        name, *arguments = options.operands
        run.execute([_command_of(name), *arguments], cwd=options.value("folder"))


def _command_of(package: str) -> str:
    """`Ruff>=0.5`, `ruff@latest`, `dist/ruff-0.5.0.tar.gz` and `git+ssh://git@host/ruff.git@main` all run `ruff`."""
    if distribution := _DISTRIBUTION.fullmatch(package):
        return distribution[1].lower()
    if package.startswith("git+"):
        return _VERSION.sub("", name_of(package)).removesuffix(".git").lower()
    name = _VERSION.sub("", package)
    return name if "/" in name else name.lower()
