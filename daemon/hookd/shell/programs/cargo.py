"""Rust's cargo."""

from hookd.common.paths import parent
from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program
from hookd.shell.programs.manifests import enter, install, nearest, setting

CARGO = Options(
    "C= Z= config= color= manifest-path= p,package= F,features= target= target-dir= bin= example= test= profile= "
    "j,jobs= h,help V,version fix check"
)
QUERIES = {"tree", "metadata", "search", "info", "version", "help", "locate-project", "pkgid"}


@program("cargo")
def cargo(run: Invocation) -> None:
    options = CARGO.parse([word for word in run.args if not word.startswith("+")])  # a toolchain
    action = options.operands[0] if options.operands else "help"
    passed_on = [] if options.before_dashes is None else options.operands[options.before_dashes :]
    if action in QUERIES or options.has("h", "V", "dry-run"):
        return
    enter(run, options.value("C"))
    if folder := options.value("target-dir"):
        run.change_below(folder)
    if manifest := options.value("manifest-path"):
        enter(run, parent(run.path(manifest) or f"{HOLE}/"))
    if action == "fmt":
        if "--check" not in run.args:
            _rewrite_sources(run, options, passed_on)
    elif action in ("add", "remove", "rm", "update", "generate-lockfile") and not options.has("p"):
        install(run, "Cargo.toml", ["Cargo.lock"], edits=action in ("add", "remove", "rm"), relocks=True)
    else:
        if action == "fix" or (action == "clippy" and options.has("fix")):
            _rewrite_sources(run, options, [])
        run.unknown("it runs the project's own code", passed_on if action in ("run", "r") else ())


def _rewrite_sources(run: Invocation, options: Parsed, arguments: list[str]) -> None:
    manifest = nearest(run, "Cargo.toml")
    if manifest is None or options.values("p") not in ([], [setting(run, manifest, "package", "name")]):
        run.unknown("hookd cannot tell which package it rewrites")
    else:
        run.execute(["rustfmt", *arguments, parent(manifest)])
