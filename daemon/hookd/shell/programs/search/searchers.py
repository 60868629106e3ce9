"""grep and its kin."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from hookd.host.files import Kind
from hookd.model.effects import HOLE, Action
from hookd.model.paths import name_of, relative
from hookd.shell.globs import matcher
from hookd.shell.invocation import Invocation
from hookd.shell.listing import joined, last_match, outside_git, project_entries, something_below, terminated
from hookd.shell.options import Options, Parsed, number
from hookd.shell.programs import each, program, takes
from hookd.shell.programs.search import glob_rule, ignore_names
from hookd.shell.programs.search.matching import SHARED_OPTIONS, WITHOUT_LINES, Search, searched
from hookd.shell.programs.text import is_piped, line_end
from hookd.shell.regexes import translate_posix

GREP = Options(
    SHARED_OPTIONS + "d,directories= D,devices= include= exclude= exclude-dir= exclude-from= r,recursive label= "
    "R,dereference-recursive files-without-match,L E,extended-regexp P,perl-regexp h,no-filename null,Z z,null-data "
    "binary-files= color,colour=? binary,U group-separator="
)
AG = Options(
    "A,after= B,before= C,context=? G,file-search-regex= g= m,max-count= ignore= ignore-dir= depth= pager= "
    "l,files-with-matches files-without-match,L,files-without-matches c,count null,0,print0 follow,f help version "
    "i,ignore-case v,invert-match w,word-regexp F,Q,literal,fixed-strings o,only-matching smart-case,S"
)

# The commonest of ripgrep's types. Any other is taken to cover every file.
TYPES: dict[str, tuple[str, ...]] = {
    **each("py python", (".py", ".pyi")),
    **each("ts typescript", (".ts", ".tsx", ".cts", ".mts")),
    **each("md markdown", (".markdown", ".md", ".mdown", ".mdwn", ".mkd", ".mkdn", ".mdx")),
    "js": (".js", ".jsx", ".vue", ".cjs", ".mjs"),
    "go": (".go",),
    "rust": (".rs",),
    "css": (".css", ".scss"),
    "html": (".htm", ".html", ".ejs"),
    "json": (".json", ".sarif"),
    "txt": (".txt",),
    "yaml": (".yaml", ".yml"),
    "java": (".java", ".jsp", ".jspx", ".properties"),
    "sql": (".sql", ".psql"),
}


def _perl_syntax(pattern: str) -> str | None:
    """A whole file is searched before its lines are, so anchors for the whole text would mislead."""
    return None if re.search(r"\\[AzZ<>]", pattern) else pattern


@program("grep", "egrep", "fgrep", "rgrep")
def grep(run: Invocation) -> None:
    options = GREP.parse(["-F", *run.args] if run.name == "fgrep" else run.args)
    if options.has("help", "version"):
        return
    recurses = options.has("r", "R") or options.value("d") == "recurse" or run.name == "rgrep"
    posix = partial(translate_posix, extended=options.has("E") or run.name == "egrep")

    def walk(folder: str) -> list[str] | None:
        return _grep_files(run, options, folder) if recurses else []

    search = Search(run, options, _perl_syntax if options.has("P") else posix, walk)
    search.skips_binary = options.has("I") or options.value("binary-files") == "without-match"
    search.record(search.operands or ["" if recurses else "-"])


def _any_glob(patterns: Sequence[str]) -> Callable[[str], bool]:
    matchers = [matcher(pattern.rstrip("/")) for pattern in patterns]
    return lambda name: any(matches(name) for matches in matchers)


def _grep_files(run: Invocation, options: Parsed, folder: str) -> list[str] | None:
    if HOLE in "".join(options.values("include")):
        return None
    included, excluded, skipped = (_any_glob(options.values(name)) for name in ("include", "exclude", "exclude-dir"))
    # The last option that matches decides. If none does, a file is left out only when `--include` comes first.
    first = next((name for name in options.given if name in ("include", "exclude")), None)

    def choose(path: str, is_folder: bool) -> bool:
        name = name_of(path)
        if is_folder:
            return not skipped(name)
        if included(name) == excluded(name):
            return first != "include"
        return included(name)

    return _spelled_files(run, folder, project_entries(run, folder or ".", choose=choose), follow=options.has("R"))


def _spelled_files(
    run: Invocation, folder: str, entries: list[tuple[str, Kind]] | None, *, follow: bool
) -> list[str] | None:
    links = [path for path, kind in entries or () if follow and kind is Kind.LINK]
    if entries is None or any(map(run.is_folder, links)):
        return None
    start = run.path(folder or ".") or ""
    files = [path for path, kind in entries if kind is Kind.FILE] + [link for link in links if run.kind(link)]
    return [joined(folder, relative(path, start)) for path in files]


@program("rg")
@takes(
    SHARED_OPTIONS.replace("c,count ", "c,count,count-matches ") + "g,glob= iglob= t,type= T,type-not= type-add= "
    "max-depth,maxdepth,d= M,max-columns= j,threads= replace,r= encoding,E= color= colors= sort= sortr= pre= pre-glob= "
    "ignore-file= max-filesize= engine= path-separator= context-separator= h,I,no-filename null,0 smart-case,S "
    "U,multiline z,search-zip,null-data follow,L hidden,. u,unrestricted files files-without-match heading,p,pretty "
    "no-ignore no-ignore-vcs no-require-git type-list ignore "
    "other,type-clear,field-match-separator,field-context-separator,dfa-size-limit,regex-size-limit="
)
def ripgrep(run: Invocation, options: Parsed) -> None:
    if options.has("help", "version", "type-list"):
        return
    walk = partial(_ripgrep_files, run, options)
    if options.has("files"):
        typed = [f"*{ending}" for name in options.values("t") for ending in TYPES.get(name, ("",))]
        globs = [glob.removeprefix("**/") for glob in options.values("g") if glob[:1] != "!"] or typed or ["*"]
        _list_files(run, options.operands or [""], walk, line_end(options, "null"), globs)
        return
    search = Search(run, options, _perl_syntax, walk)
    search.skips_binary = not options.has("a", "binary") and options.count("u") < 3
    operands = search.operands or ["-" if is_piped(run) else ""]
    search.record(operands)
    if preprocessor := options.value("pre"):
        for operand in operands:
            with run.perhaps():
                run.execute([preprocessor, something_below(run, operand or ".")])
        run.status = None


def _list_files(
    run: Invocation, operands: list[str], walk: Callable[[str], list[str] | None], end: str, globs: Sequence[str] = ()
) -> None:
    def files(operand: str) -> list[str]:
        found = walk(operand) if run.is_folder(operand or ".") and run.shell.wants_lists() else None
        return [something_below(run, operand or ".")] if found is None else found

    for operand in operands:
        run.look_up(operand or ".", globs)
    run.print(lambda: terminated((file for operand in operands for file in files(operand)), end), sweep=run.label)


def _ripgrep_files(run: Invocation, options: Parsed, folder: str) -> list[str] | None:
    globs = options.values("g") + options.values("iglob")
    if any(HOLE in glob or re.search(r"\{[^}]*[{/]", glob) for glob in globs):
        return None
    rules = [glob_rule(glob, ignore_case=glob in options.values("iglob")) for glob in globs]
    needs_rule = any(not rule.is_negated for rule in rules)
    wanted = [TYPES.get(name, ("",)) for name in options.values("t")]
    unwanted = [TYPES.get(name, ()) for name in options.values("T")]
    hidden = options.has("hidden") or options.count("u") > 1
    start, cwd = run.path(folder or ".") or "", run.path(".") or ""
    max_depth = number(options.value("max-depth"))

    def choose(path: str, is_folder: bool) -> bool | None:
        if max_depth is not None and relative(path, start).count("/") >= max_depth:
            return False
        if rule := last_match(rules, path.removeprefix(f"{cwd}/"), is_folder):
            return not rule.is_negated
        if is_folder:
            # A type takes hidden files too, but opens no hidden folder.
            is_left_out = bool(wanted) and not hidden and name_of(path).startswith(".")
        else:
            has_type = not wanted or any(map(path.endswith, wanted))
            is_left_out = needs_rule or not has_type or any(map(path.endswith, unwanted))
        return False if is_left_out else None

    names = ignore_names(run, options, folder, ".rgignore")
    entries = project_entries(run, folder or ".", ignore_names=names, hidden=hidden or bool(wanted), choose=choose)
    return _spelled_files(run, folder, entries, follow=options.has("follow"))


@program("ag", "ack")
def silver_searcher(run: Invocation) -> None:
    """Their own filters are left out, so a list may hold more files than the real one."""
    options = AG.parse(["-S", *run.args] if run.name == "ag" else run.args)
    if options.has("help", "version"):
        return

    def walk(folder: str) -> list[str] | None:
        is_plain = run.name == "ag" and not options.has("u", "U", "a", "unrestricted", "hidden", "skip-vcs-ignores")
        names = (".gitignore", ".ignore") if is_plain else ()
        entries = project_entries(run, folder or ".", ignore_names=names, hidden=not is_plain, choose=outside_git)
        return _spelled_files(run, folder, entries, follow=False)

    if options.has("g") or (run.name == "ack" and options.has("follow")):
        _list_files(run, options.operands or [""], lambda _: None, line_end(options, "null"))
        return
    search = Search(run, options, _perl_syntax, walk)
    search.record(search.operands or ["-" if is_piped(run) else ""])


@program("zgrep", "zegrep", "zfgrep", "bzgrep", "xzgrep")
def compressed_grep(run: Invocation) -> None:
    options = GREP.parse(run.args)
    run.inputs(searched(options), Action.SEARCH, shown=not options.has(*WITHOUT_LINES))
