"""Compilers, test runners and checkers. They only read their operands, and write the outputs that options name."""

from typing import NamedTuple

from hookd.model.effects import HOLE
from hookd.model.paths import parent
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import each, program
from hookd.shell.programs.files import enter
from hookd.shell.programs.formatters import format_files
from hookd.shell.programs.projects import install, nearest, setting


class Tool(NamedTuple):
    options: Options
    files: list[str]
    folders: list[str]
    ending: str


def tool(files: str = "", folders: str = "", *, other: str = "", ending: str = "", single_dash: bool = False) -> Tool:
    """`files` and `folders` list the options that name outputs. What it puts in a folder has `ending`."""
    valued = " ".join(f"{names}=" for names in f"{files} {folders}".split())
    file_names, folder_names = ([names.partition(",")[0] for names in spec.split()] for spec in (files, folders))
    return Tool(Options(f"{valued} {other}", single_dash=single_dash), file_names, folder_names, ending)


TOOLS = {
    **each("make just task rake ninja cmake ctest meson bazel mvn mvnw gradle gradlew sbt ant mix dotnet", tool()),
    **each("tox nox pre-commit lefthook lint-staged turbo nx next astro playwright cypress mocha ava", tool()),
    **each("phpunit pyright basedpyright ty vue-tsc svelte-check swift xcodebuild rustup knip coverage", tool()),
    **each(
        "cc gcc g++ c++ clang clang++",
        tool("o,output", other="I= L= l= D= U= W=? f=? m=? s=? i=? O=? g=? p=? x= M=? n=? c r=? t=? d=? a=?"),
    ),
    **each(
        "pytest py.test",
        tool("junitxml,junit-xml log-file html", "basetemp", other="k= m= p= c= o= n= r= W= cov=? log-cli"),
    ),
    **each("jest vitest", tool("outputFile", "coverageDirectory", other="coverage t= c=")),
    **each("tsc tsgo", tool("outFile", "outDir declarationDir", other="declaration", ending=".js", single_dash=True)),
    "bun test": tool("reporter-outfile", "coverage-dir", other="coverage reporter="),
    "bun build": tool("outfile", "outdir"),
    "esbuild": tool("outfile metafile", "outdir"),
    "gotestsum": tool("junitfile jsonfile"),
    "javac": tool(folders="d", ending=".class", single_dash=True),
    "mypy": tool("junit-xml", "html-report cache-dir", other="p= m= c="),
    "pylint": tool("output", other="output-format= d= e="),
    "rollup": tool("o,file", "d,dir", other="f= c=?"),
    "rspec": tool("o,out", other="f= e= t="),
    "rustc": tool("o", "out-dir", other="C= L= l= A= W= D="),
    "tailwindcss": tool("o,output", other="i= c="),
    "vite": tool(folders="outDir"),
    "webpack": tool(folders="o,output-path"),
}
# Tools that run none of the project's code.
CHECKERS = {
    **each("shellcheck hadolint yamllint actionlint staticcheck govulncheck pyflakes pycodestyle vulture", tool()),
    "flake8": tool("output-file"),
    "bandit": tool("o,output"),
}
CARGO = Options(
    "C= Z= config= color= manifest-path= p,package= F,features= target= target-dir= bin= example= test= profile= "
    "j,jobs= message-format= exclude= explain= h,help V,version fix check"
)
CARGO_QUERIES = {"tree", "metadata", "search", "info", "version", "help", "locate-project", "pkgid"}
TERRAFORM_LEADING = Options("chdir=", in_order=True, single_dash=True)
TERRAFORM = Options("out=", single_dash=True)


@program(*TOOLS, *CHECKERS)
def build(run: Invocation) -> None:
    spec = TOOLS.get(run.name) or CHECKERS[run.name]
    options = spec.options.parse(run.args)
    if run.args in (["--version"], ["--help"]):
        return
    for file in filter(None, map(options.value, spec.files)):
        if file != "-":
            run.write(file)
    for folder in filter(None, map(options.value, spec.folders)):
        if not options.has("noEmit"):
            run.change_below(folder, ending=spec.ending)
    if run.name in TOOLS:
        run.unknown("it runs the project's own code, or writes what it builds")


@program("cargo")
def cargo(run: Invocation) -> None:
    options = CARGO.parse([word for word in run.args if not word.startswith("+")])  # a toolchain
    action = options.operands[0] if options.operands else "help"
    _, passed_on = options.split_at_dashes()
    if action in CARGO_QUERIES or options.has("h", "V", "dry-run"):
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


@program("terraform", "tofu")
def terraform(run: Invocation) -> None:
    before = TERRAFORM_LEADING.parse(run.args)
    enter(run, before.value("chdir"))
    action, *rest = before.operands or ["version"]
    if action == "fmt":
        format_files(run, "terraform fmt", rest)
    elif action not in ("version", "validate", "show", "output", "graph"):
        for plan in TERRAFORM.parse(rest).values("out"):
            run.write(plan)
        run.unknown("it runs providers, and may write its state")
