"""The go command."""

from hookd.model.effects import Action
from hookd.model.paths import child, name_of, parent
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program
from hookd.shell.programs.files import enter, expand_pattern
from hookd.shell.programs.formatters.table import FORMATTERS
from hookd.shell.programs.projects import install, nearest

OUTPUTS = ("coverprofile", "cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace")
VALUES = (
    "C= o= outputdir= h,help other,tags,ldflags,gcflags,asmflags,buildmode,compiler,installsuffix,mod,modfile,overlay,"
    "pgo,pkgdir,p,exec,toolexec,run,skip,list,bench,benchtime,fuzz,fuzztime,count,cpu,parallel,shuffle,timeout,vet,"
    "coverpkg,covermode,html,func= " + " ".join(f"{name}=" for name in OUTPUTS)
)
LEADING, ANYWHERE = Options(VALUES, in_order=True, single_dash=True), Options(VALUES, single_dash=True)

QUERIES = {"vet", "list", "doc", "env", "version", "help", "mod why", "mod graph", "mod verify"}


@program("go")
def go(run: Invocation) -> None:
    before = LEADING.parse(run.args)
    action, *rest = before.operands or ["help"]
    if action == "mod" and rest:
        action = f"mod {rest.pop(0)}"
    options = (LEADING if action in ("run", "tool") else ANYWHERE).parse(rest)
    if (action in QUERIES and not options.has("fix")) or options.has("h", "n"):
        return
    enter(run, before.value("C") or options.value("C"))
    if action in ("run", "tool"):
        _run_tool(run, options.operands)
    elif action == "fmt":
        run.execute(["gofmt", "-w", *_package_files(run, options.operands or ["."])])
    elif action in ("get", "mod tidy", "mod edit", "mod vendor"):
        _change_module(run, action, options)
    elif action == "mod init":
        run.write("go.mod")
    else:
        _write_outputs(run, options)
        # Several packages are compiled and thrown away.
        discards = any(word.endswith("...") for word in options.operands)
        if action != "build" or not (discards or options.has("o")):
            run.unknown("it may run the project's own code, or write what it builds")


def _write_outputs(run: Invocation, options: Parsed) -> None:
    if output := options.value("o"):
        if output.endswith("/") or run.is_folder(output):
            run.change_below(output, Action.CREATE)
        else:
            run.write(output)
    for file in filter(None, map(options.value, OUTPUTS)) if options.has(*OUTPUTS) else ():
        run.write(file if file.startswith("/") else child(options.value("outputdir") or ".", file))


def _run_tool(run: Invocation, words: list[str]) -> None:
    package, *arguments = words or [""]
    name = name_of(package.partition("@")[0])
    if package == "cover":
        _write_outputs(run, ANYWHERE.parse(arguments))
    elif not package.startswith((".", "/")) and (name in FORMATTERS or name == "golangci-lint"):
        run.execute([name, *arguments])
    else:
        run.unknown("it runs the project's own code", [word for word in arguments if not word.endswith(".go")])


def _package_files(run: Invocation, packages: list[str]) -> list[str]:
    """`./x/...` is a tree, and `./x` only the files in that folder."""
    files = []
    for package in packages:
        if run.is_folder(package):
            files += expand_pattern(run, f"{package}/*.go")
        elif package.endswith((".go", "...")) or run.path(package) is None:
            files.append(package)
        else:
            run.unknown("it finds a package by its import path")
    return files


def _change_module(run: Invocation, action: str, options: Parsed) -> None:
    manifest = nearest(run, "go.mod")
    if manifest is None or options.has("diff", "json", "print"):
        return
    if action == "mod vendor":
        run.change_below(options.value("o") or child(parent(manifest), "vendor"))
    else:
        with run.perhaps():
            install(run, "go.mod", ["go.sum"], edits=True, relocks=action != "mod edit")
