"""Interpreters of Python, JavaScript, Perl, Ruby and PHP. Their analysers are imported on first use."""

import re
import sys
from collections.abc import Callable, Sequence

from hookd.model.effects import HOLE, Action, FileEffect
from hookd.model.views import Lines
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options
from hookd.shell.programs import models, program
from hookd.shell.programs.files import enter
from hookd.shell.programs.text.narrowing import of_lines

SCRIPTS = "hookd.shell.scripts"

PYTHON = Options("c= m= W= X= check-hash-based-pycs= version,V help,h", in_order=True)
NODE = Options(
    "e,eval= p,print r,require= import= loader,experimental-loader= input-type= env-file= C,conditions= c,check test "
    "version,v help,h tsconfig= P,project= O,compiler-options= test-name-pattern= test-reporter= run= title= watch "
    "cpu-prof heap-prof inspect=? other,env-file-if-exists,disable-warning,unhandled-rejections,watch-path,"
    "experimental-default-type,allow-fs-read,allow-fs-write,cpu-prof-dir,cpu-prof-name,heap-prof-dir,heap-prof-name,"
    "inspect-port,dns-result-order,max-http-header-size,redirect-warnings,test-concurrency,test-timeout,test-shard=",
    in_order=True,
)
DENO = Options("c,config= import-map= ext= L,log-level= check", in_order=True)
JSON_TOOL = Options("indent=")
VENV = Options("prompt= p,python=")
ARCHIVER = Options("c,create e,extract filter= metadata-encoding=")
PERL = Options("e,E= I= M,m=? i=? F=? x=? C=? d=? D=? V=?", in_order=True)
RUBY = Options("e= I= r= C= E,encoding= i=? F=? x=? W=? K=? v,version", in_order=True)
PHP = Options("r,run= f,file= d,define= c= S= t= l,syntax-check v,version", in_order=True)

_READING_MODULES = frozenset(
    {"ast", "base64", "calendar", "dis", "http.server", "platform", "pydoc", "site", "tokenize"}
)
_ENDS_PYTHON_OPTIONS = re.compile(r"-[a-zA-Z]*?[cm](.*)", re.DOTALL)
_PRINTS_A_FILE = re.compile(
    r"\b(?:print|puts|console\.log|stdout\.write)[( ](?:[\w.]{0,30}(?:open|Path)\([^()]{0,300}\)\.read(?:_text)?\("
    r"|(?:require\([^()]{0,30}\)|fs)\.readFileSync\(|File\.read\()"
)

Analyse = Callable[[str, str | None], None]


def _follow(run: Invocation, code: str | None, operands: Sequence[str], analyse: Analyse) -> None:
    """Analyse inline code, or else the script that is the first operand, or else standard input."""
    if code is not None:
        _follow_inline(run, code, analyse)
    elif not operands or operands[0] in ("-", "/dev/stdin"):
        _follow_inline(run, run.stdin.text(), analyse)
    else:
        with run.script(operands[0], operands[1:]) as text:
            if text is not None:
                analyse(text, run.path(operands[0]))
    run.print(HOLE)
    run.status = None


def _follow_inline(run: Invocation, code: str, analyse: Analyse) -> None:
    start = len(run.shell.effects)
    analyse(code, None)
    if ".read" in code and _PRINTS_A_FILE.search(code):
        reads = (effect for effect in run.shell.effects[start:] if type(effect) is FileEffect)
        run.stdout.views += [(read, Lines()) for read in reads if read.action is Action.READ]


def _process(run: Invocation, argv: Sequence[str], *, is_python: bool) -> Analyse:
    run.shell.budget.load(f"{SCRIPTS}.process", f"{SCRIPTS}.{'python' if is_python else 'javascript'}")
    from hookd.shell.scripts.process import Process

    return Process(run, argv, is_python=is_python).start


def _scanner(run: Invocation, arguments: Sequence[str]) -> Analyse:
    run.shell.budget.load(f"{SCRIPTS}.one_liners")
    from hookd.shell.scripts.one_liners import scan

    return lambda code, _: scan(run, code, arguments)


@program("python", "pypy", "ipython")
def python(run: Invocation) -> None:
    end = _end_of_python_options(run.args)
    options = PYTHON.parse(run.args[:end])
    operands, code = [*options.operands, *run.args[end:]], options.value("c")
    if module := options.value("m"):
        _python_module(run, module, operands)
    elif not options.has("help", "version"):
        if code is None and operands and run.is_folder(operands[0]):
            operands[0] += "/__main__.py"
        _follow(run, code, operands, _process(run, operands if code is None else ["-c", *operands], is_python=True))


def _end_of_python_options(arguments: list[str]) -> int:
    """Whatever follows the value of -c or -m belongs to the script."""
    for index, word in enumerate(arguments):
        if option := _ENDS_PYTHON_OPTIONS.fullmatch(word):
            return index + (1 if option[1] else 2)
    return len(arguments)


def _python_module(run: Invocation, module: str, arguments: list[str]) -> None:
    stem = module.replace(".", "/")
    if local := next((file for file in (f"{stem}.py", f"{stem}/__main__.py") if run.kind(file)), None):
        _follow(run, None, [local, *arguments], _process(run, [local, *arguments], is_python=True))
    elif module == "json.tool":
        operands = JSON_TOOL.parse(arguments).operands
        run.inputs(operands[:1], shown=len(operands) < 2)
        for output in operands[1:2]:
            run.write(output)
    elif module in ("zipfile", "tarfile"):
        _archive_module(run, module, arguments)
    elif module in ("venv", "virtualenv"):
        for folder in VENV.parse(arguments).operands:
            if "--clear" in arguments:
                run.delete(folder, recursive=True)
            run.make_folder(folder)
            run.write(f"{folder}/pyvenv.cfg")
    elif module in ("py_compile", "compileall"):
        run.unknown("it writes compiled files")
    elif module in _READING_MODULES:
        return
    elif (name := module.replace("_", "-")) in models() and module not in sys.stdlib_module_names:
        run.execute([name, *arguments])
    elif module == "unittest":
        run.unknown("it runs the project's tests")
    else:
        run.unknown("hookd does not know what this module does", arguments)


def _archive_module(run: Invocation, module: str, arguments: list[str]) -> None:
    options = ARCHIVER.parse(arguments)
    archive, folder, *_ = *options.operands, ".", "."
    if options.has("c"):
        run.write(archive)
    elif options.has("e"):
        run.make_folder(folder)
        unpacker = ["tar", "-xf"] if module == "tarfile" else ["unzip", "-o"]
        run.execute([*unpacker, run.path(archive) or HOLE], cwd=folder)
    else:
        run.read(archive)


@program("node", "nodejs", "tsx", "ts-node")
def node(run: Invocation) -> None:
    watches = run.name == "tsx" and run.args[:1] == ["watch"]
    options = NODE.parse(run.args[1:] if watches else run.args)
    operands, code = options.operands, options.value("e")
    if options.has("p") and code is None and operands:
        code, *operands = operands
    if options.has("c"):
        run.inputs(operands[:1], shown=False)
    elif options.has("test"):
        run.unknown("it runs the project's tests")
    elif script := options.value("run"):
        run.execute(["npm", "run", script, "--", *operands])
    elif not options.has("help", "version"):
        _javascript(run, code, operands, options.values("r") + options.values("import"))


def _javascript(run: Invocation, code: str | None, operands: list[str], preloads: Sequence[str] = ()) -> None:
    if code is None and operands:
        spellings = (operands[0] + ending for ending in ("", ".js", ".ts", "/index.js"))
        operands[0] = next((file for file in spellings if run.kind(file) and not run.is_folder(file)), operands[0])
    analyse = _process(run, [run.name, *operands], is_python=False)
    for preload in preloads:
        analyse(f"require({preload!r})", None)
    _follow(run, code, operands, analyse)


@program("deno")
def deno(run: Invocation) -> None:
    command, *rest = DENO.parse(run.args).operands or ["help"]
    options = DENO.parse(rest)
    if command == "eval" and options.operands:
        _javascript(run, options.operands[0], options.operands)
    elif command == "run" or "." in command:
        _javascript(run, None, options.operands if command == "run" else [command, *rest])
    elif command == "fmt" and "--check" not in rest:
        run.execute(["prettier", "--write", *(options.operands or ["."])])
    elif command in ("test", "bench"):
        run.unknown("it runs the project's tests")
    elif command not in ("help", "check", "fmt", "lint", "info", "doc") or "--fix" in rest:
        run.unknown("hookd does not know what this subcommand does", rest)


@program("perl", "ruby")
def perl_or_ruby(run: Invocation) -> None:
    options = (PERL if run.name == "perl" else RUBY).parse(run.args)
    if options.has("c", "h") or (options.has("v", "V") and not options.has("e")):
        return
    if run.name == "ruby":
        enter(run, options.value("C"))
    code = "\n".join(options.values("e")) if options.has("e") else None
    files = options.operands[1:] if code is None else options.operands
    _follow(run, code, options.operands, _scanner(run, files))
    loops = options.has("n", "p", "a", "F")
    if options.has("i") and (loops or code is None or re.search(r"<>|<<>>|ARG[VF]|gets|readline", code)):
        run.label = f"{run.name} -i"
        for file in files:
            if backup := options.value("i"):
                run.copy(file, backup.replace("*", file) if "*" in backup else file + backup, follow=False)
            run.edit(file, follow=False)
    elif loops:
        streams = run.inputs(files, shown=options.has("p"))
        prints_lines = options.has("p") or re.search(r"\bprint *(?:if\b|unless\b|;|$)", code or "")
        run.show(streams, of_lines if prints_lines else None)


@program("php")
def php(run: Invocation) -> None:
    options = PHP.parse(run.args)
    operands, code = options.values("f") + options.operands, options.value("r")
    if options.has("S"):
        run.unknown("it serves the project's code")
    elif not options.has("l", "v", "h", "i", "m"):
        _follow(run, code, operands, _scanner(run, operands[1:] if code is None else operands))
