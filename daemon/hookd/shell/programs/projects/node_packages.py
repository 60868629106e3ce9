"""npm, pnpm, yarn and bun, and the small tools that package scripts are made of."""

from collections.abc import Sequence

from hookd.model.effects import HOLE
from hookd.shell import globs
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed, leading, without_dashes
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import enter, expand_pattern
from hookd.shell.programs.projects import install, nearest, setting
from hookd.shell.programs.projects.tasks import has_package_script, run_package_script

_SHARED = (
    "C,prefix,dir,cwd= F,filter= g,global help,h version,v save lockfile "
    "other,registry,loglevel,reporter,package,omit,cpu,os,libc,save-prefix= "
)
_NPM = _SHARED + (
    "w,workspace= r,workspaces,ws c,call= cache= tag= include= package-lock install-strategy= before= "
    "min-release-age= allow-scripts= userconfig="
)
_PNPM = _SHARED + (
    "r,recursive c,shell-mode env-file= store-dir= state-dir= lockfile-dir= allow-build= filter-prod= "
    "workspace workspace-concurrency= "
)
_BUN = _SHARED + (
    "e,eval p,print preload,r,require,import= config,c=? env-file= d,define=? l,loader= conditions= port= shell= "
    "install= tsconfig-override= elide-lines= cache-dir= ca= backend= linker= network-concurrency="
)
_SPECS = {"npm": _NPM, "pnpm": _PNPM, "yarn": _PNPM, "bun": _BUN}
LEADING = {name: leading(spec) for name, spec in _SPECS.items()}
ANYWHERE = {name: Options(spec) for name, spec in _SPECS.items()}
DLX = leading(_PNPM + "p=")

LOCKS = {
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
}
INSTALLS = {"install", "i", "in", "add", "a", "ci", "clean-install"}
REMOVALS = {"uninstall", "remove", "rm", "r", "un"}
UPDATES = {"update", "up", "upgrade", "dedupe"}
QUERIES = {"ls", "list", "ll", "view", "info", "show", "outdated", "why", "explain", "search", "root", "bin", "help"}
QUERIES |= {"whoami", "ping", "prefix", "fund", "licenses"}
NPM_SCRIPTS = {"test": "test", "t": "test", "start": "start", "stop": "stop", "restart": "restart"}


@program(*LOCKS)
def package_manager(run: Invocation) -> None:
    before = LEADING[run.name].parse(run.args)
    if run.name == "bun" and before.has("e", "p"):
        run.execute(["node", *run.args])
        return
    action, *rest = before.operands or ["install" if run.name == "yarn" else "help"]
    if run.name == "npm":  # which takes its own options from anywhere before `--`
        before = ANYWHERE["npm"].parse(run.args)
    if before.has("help", "version") or action in QUERIES:
        return
    _enter_package(run, before)
    if action in ("exec", "x", "dlx"):
        _exec(run, before, rest)
    elif action in INSTALLS | REMOVALS | UPDATES:
        _install(run, action, ANYWHERE[run.name].parse(run.args))
    elif run.name == "npm":
        _npm(run, action, before)
    elif action == "workspace":
        run.execute([run.name, *rest[1:]], cwd=HOLE)
    elif run.name == "bun" and action in ("test", "build"):
        run.execute([f"bun {action}", *rest])
    else:
        options = LEADING[run.name].parse(rest if action in ("run", "run-script") else before.operands)
        _enter_package(run, options)
        if options.operands:
            _script_or_program(run, options.operands[0], without_dashes(options.operands[1:]))


def _enter_package(run: Invocation, options: Parsed) -> None:
    enter(run, options.value("C"))
    if options.has("r", "F") or options.values("w"):
        chosen = options.values("w") + options.values("F")
        enter(run, chosen[0] if len(chosen) == 1 and run.is_folder(chosen[0]) else HOLE)


def _npm(run: Invocation, action: str, options: Parsed) -> None:
    words = options.operands[1:]
    if action in NPM_SCRIPTS or (action in ("run", "run-script") and words):
        name, *arguments = [NPM_SCRIPTS[action], *words] if action in NPM_SCRIPTS else words
        run_package_script(run, name, arguments, hooks=not options.has("ignore-scripts"))
    elif action == "version" and words:
        install(run, "package.json", LOCKS["npm"], edits=True, relocks=nearest(run, *LOCKS["npm"]) is not None)
    elif action == "pkg" and words[:1] != ["get"]:
        run.edit(nearest(run, "package.json") or "package.json")
    elif action == "audit" and words == ["fix"]:
        _install(run, "update", options)
    elif action not in ("run", "run-script", "version", "pkg", "audit"):
        run.unknown("it may run the package's own scripts")


def _script_or_program(run: Invocation, name: str, arguments: list[str]) -> None:
    if has_package_script(run, name) or HOLE in run.cwd:
        run_package_script(run, name, arguments)
    elif run.name == "bun" and (name == "-" or "." in name):
        run.execute(["node", name, *arguments])
    elif name in ("test", "start", "env", "patch", "link", "unlink"):  # not the system's programs of these names
        run.unknown("it may run the package's own scripts")
    else:
        run.execute([name, *arguments])


def _exec(run: Invocation, before: Parsed, rest: list[str]) -> None:
    if run.name == "npm":
        run.execute(["npx", *(f"--call={code}" for code in before.values("c")), "--", *before.operands[1:]])
    elif (options := DLX.parse(rest)).has("c") or before.has("c"):
        run.execute_shell(" ".join(options.operands))
    else:
        _run_package(run, options.operands)


def _install(run: Invocation, action: str, options: Parsed) -> None:
    if options.has("dry-run"):
        return
    if options.has("g") or HOLE in run.cwd:
        run.unknown("installing runs the packages' own code")
        return
    saves = not options.has("no-save") and options.value("save") != "false"
    edits = saves and len(options.operands) > 1 and (action not in UPDATES or run.name != "npm")
    keeps_lock = options.has("frozen-lockfile", "immutable", "no-package-lock", "no-lockfile", "pure-lockfile")
    only_lock = options.has("package-lock-only", "lockfile-only")
    relocks = (edits or only_lock or action in UPDATES) and not keeps_lock
    install(run, "package.json", LOCKS[run.name], "" if only_lock else "node_modules", edits=edits, relocks=relocks)


@program("npx", "bunx", "pnpx")
@takes("p,package= c,call= w,workspace= prefix= cache= registry= no help,h version,v", in_order=True)
def npx(run: Invocation, options: Parsed) -> None:
    _enter_package(run, options)
    if code := options.value("c"):
        run.execute_shell(code)
    else:
        _run_package(run, options.operands)


def _run_package(run: Invocation, words: Sequence[str]) -> None:
    """`@biomejs/biome@1`, `@taplo/cli` and `markdownlint-cli` run biome, taplo and markdownlint."""
    if not words:
        return
    name = words[0]
    if name.startswith("@") or "/" not in name:
        scope, _, package = name.removeprefix("@").partition("@")[0].rpartition("/")
        name = scope if package == "cli" and scope else package.removesuffix("-cli")
    run.execute([name, *words[1:]])


@program("corepack", "shx")
@takes(in_order=True)
def prefix(run: Invocation, options: Parsed) -> None:
    run.execute(options.operands)


@program("rimraf")
@takes("impl= tmp= max-retries= g,glob G,no-glob help,h")
def rimraf(run: Invocation, options: Parsed) -> None:
    for operand in options.operands:
        for path in [operand] if options.has("G") else expand_pattern(run, operand):
            run.delete(path, recursive=True)


@program("npm-run-all", "run-s", "run-p")
@takes("max-parallel= npm-path=")
def run_all(run: Invocation, options: Parsed) -> None:
    for task in options.operands:
        pattern, *arguments = task.split() or [""]
        for name in _scripts_matching(run, pattern) or [pattern]:
            run_package_script(run, name, without_dashes(arguments))


def _scripts_matching(run: Invocation, pattern: str) -> list[str]:
    """One star stays within a colon-separated part."""
    scripts = setting(run, nearest(run, "package.json"), "scripts")
    names = filter(globs.matcher(pattern), scripts if isinstance(scripts, dict) else ())
    return [name for name in names if "**" in pattern or name.count(":") == pattern.count(":")]


@program("concurrently")
@takes(
    "teardown= k,kill-others other,n,names,name-separator,c,prefix-colors,p,prefix,l,prefix-length,t,timestamp-format,"
    "s,success,m,max-processes,hide,kill-signal,kill-timeout,restart-tries,restart-after,default-input-target="
)
def concurrently(run: Invocation, options: Parsed) -> None:
    for code in options.operands + options.values("teardown"):
        manager, _, script = code.partition(":")
        run.execute_shell(f"{manager} run {script}" if manager in LOCKS else code)
    run.status = None
