"""Wrappers that do more than an entry of `catalogue/wrappers.toml` can say."""

import re
import shlex
from collections.abc import Sequence
from itertools import takewhile

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed, leading, without_dashes
from hookd.shell.programs import program, takes
from hookd.shell.values import Stream

FLOCK = leading("w,wait,timeout= E,conflict-exit-code=")
BSD_SCRIPT = leading("t= T=")
DOTENV = leading("e,env= f,file= v= c= p= q,quote= export=")
DOTENVX = leading(
    "e,env= f,file,env-file= other,env-keys-file,env-vault-file,convention,profile,token,l,log-level= ignore="
)
# dotenvx has short options of two letters.
DOTENVX_NAMES = {"-fk": "--env-keys-file", "-fv": "--env-vault-file"}

# What rtk calls a program, where that is not the program's own name. Its other subcommands are.
RTK_NAMES = {"read": "cat", "smart": "cat", "json": "cat", "log": "cat", "lint": "eslint"}
RTK_PREFIXES = ("proxy", "err", "test", "summary")
RTK_REPORTS = ("gain", "discover", "deps", "env", "session")

_SPLIT_OPTION = re.compile(r"-[iv0]*S|--split-string=?")


def split_assignments(words: Sequence[str]) -> tuple[dict[str, str | None], list[str]]:
    """The leading NAME=VALUE words, and the command after them."""
    pairs = [word.partition("=") for word in takewhile(lambda word: "=" in word, words)]
    return {name: value for name, _, value in pairs}, list(words[len(pairs) :])


@program("env", "cross-env")
@takes("i,ignore-environment u,unset= C,chdir= S,split-string= P= a,argv0=", in_order=True)
def env(run: Invocation, options: Parsed) -> None:
    if options.values("S"):
        _split_string(run, options.values("S")[0])
        return
    has_dash = options.operands[:1] == ["-"]  # the same as -i
    cleared = run.state.exported if has_dash or options.has("i") else options.values("u")
    assigned, command = split_assignments(options.operands[1:] if has_dash else options.operands)
    if command:
        run.execute(command, cwd=options.value("C"), environment=dict.fromkeys(cleared) | assigned)


def _split_string(run: Invocation, text: str) -> None:
    """The words of `env -S` take the option's place, and may be options themselves."""
    index = next((index for index, word in enumerate(run.args) if _SPLIT_OPTION.match(word)), None)
    if index is None or run.shell.calls.count(run.name) > 1:
        run.unknown("its command cannot be worked out", [*run.args, *text.split()])
        return
    is_detached = _SPLIT_OPTION.fullmatch(run.args[index])
    after = run.args[index + (2 if is_detached else 1) :]
    code = text.replace("\\_", " ")
    with run.shell.setting(calls=(*run.shell.calls, run.name)):
        run.execute_shell(f'set -f; env {shlex.join(run.args[:index])} {code} "$@"', [run.name, *after])


@program("sudo", "doas", "sudoedit")
@takes(
    "u,user= g,group= C,close-from= D,chdir= h,host= p,prompt= R,chroot= r,role= t,type= T,command-timeout= "
    "U,other-user= e,edit l,list v,validate version,V s,shell i,login",
    in_order=True,
)
def sudo(run: Invocation, options: Parsed) -> None:
    if options.has("l", "v"):
        return
    assigned, command = split_assignments(options.operands)
    if options.has("e") or run.name == "sudoedit":
        for file in options.operands:
            run.edit(file, certain=False)
    elif command or options.has("s", "i"):
        folder = options.value("D") or (HOLE if options.has("i") else None)
        run.execute(command or ["sh"], cwd=folder, environment=assigned)


@program("su", "runuser")
@takes("c,command,session-command= s,shell= g,group= G,supp-group= w,whitelist-environment= l,login u,user=")
def su(run: Invocation, options: Parsed) -> None:
    is_login = options.has("l") or options.operands[:1] == ["-"]
    if options.has("u"):
        run.execute(options.operands)
    else:
        code = ["-c", *options.values("c")[-1:]] if options.has("c") else []
        arguments = [word for word in options.operands if word != "-"][1:]
        run.execute(["sh", *code, *arguments], cwd=HOLE if is_login else None)


@program("flock")
def flock(run: Invocation) -> None:
    operands = FLOCK.parse(run.args).operands
    if len(operands) < 2:  # a descriptor
        return
    lock, *command = operands
    if run.path(lock) and run.kind(lock) is None:
        run.write(lock, Stream())
    run.execute(["sh", "-c", *command[1:]] if command[0] in ("-c", "--command") else command)


@program("watch")
@takes("n,interval= q,equexit= d,differences=? x,exec", in_order=True)
def watch(run: Invocation, options: Parsed) -> None:
    if options.has("x"):
        run.execute(options.operands)
    else:
        run.execute_shell(" ".join(options.operands))


@program("script")
@takes(
    "c,command= a,append E,echo= O,log-out= I,log-in= B,log-io= T,log-timing= t,timing=? m,logging-format= "
    "o,output-limit="
)
def script(run: Invocation, options: Parsed) -> None:
    if not options.has("c") or len(options.operands) > 1:  # BSD takes the command after the file
        options = BSD_SCRIPT.parse(run.args)
    transcripts = options.operands[:1] + [file for name in "OIB" for file in options.values(name)]
    for file in (transcripts or ["typescript"]) + options.values("T"):
        run.write(file, append=options.has("a"))
    run.execute(["sh", "-c", *options.values("c")] if options.has("c") else options.operands[1:] or ["sh"])


@program("direnv")
def direnv(run: Invocation) -> None:
    if run.args[:1] == ["exec"]:
        run.execute(run.args[2:])
    elif run.args[:1] not in (["status"], ["version"], ["allow"], ["deny"], ["hook"]):
        run.unknown("it runs the project's .envrc")


@program("dotenv", "dotenvx")
def dotenv(run: Invocation) -> None:
    is_dotenvx = run.name == "dotenvx"
    options = (DOTENVX if is_dotenvx else DOTENV).parse(run.args)
    action = options.operands[0] if options.operands and options.before_dashes is None else None
    rest = options.operands[1:]
    own = _dotenvx_options(rest) if is_dotenvx else DOTENV.parse(rest)
    if action in ("set", "unset", "del", "encrypt", "decrypt"):
        run.edit(options.value("f") or own.value("f") or ".env")
    elif action == "run":
        run.execute(own.operands)
    elif options.operands and action not in ("get", "list"):
        run.execute(options.operands)


def _dotenvx_options(words: list[str]) -> Parsed:
    """Some options take several values, up to the `--` before the command."""
    end = words.index("--") if "--" in words else len(words)
    named = [DOTENVX_NAMES.get(word, word) for word in words[:end]]
    options = DOTENVX.parse([*named, *words[end:]])
    if options.before_dashes is None and end < len(words) and options.has("e", "ignore", "mask"):
        options.operands = words[end + 1 :]
    elif options.operands:  # the command's own words stay as they are
        options.operands = words[-len(options.operands) :]
    return options


@program("rtk")
def rtk(run: Invocation) -> None:
    name, *rest = leading().parse(run.args).operands or [RTK_REPORTS[0]]
    if name in RTK_PREFIXES:
        run.execute(without_dashes(rest))
    elif name not in RTK_REPORTS:
        run.execute([RTK_NAMES.get(name, name), *rest])


@program("at", "batch")
@takes("f= q= t= l r d c")
def at(run: Invocation, options: Parsed) -> None:
    if not options.has("l", "r", "d", "c"):
        [job] = run.inputs(options.values("f")[-1:], shown=False)
        with run.shell.setting(in_background=True, stdin=Stream(), stdout=Stream()):
            run.execute_shell(job.text())
