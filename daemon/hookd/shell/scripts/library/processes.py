"""Starting other programs."""

from hookd.model.effects import HOLE
from hookd.shell.scripts.library import LibraryCall, function
from hookd.shell.scripts.values import Value, choices, items, text
from hookd.shell.values import Stream

_RETURN_OUTPUT = ("subprocess.check_output", "subprocess.getoutput", "os.popen", "child_process.exec")


def _arguments(value: Value) -> list[str]:
    """A word that may be one of several is given as all of them."""
    return [text(each) for item in items(value) for each in choices(item)]


def _start(call: LibraryCall, arguments: list[str]) -> Value:
    run, given, fed = call.run, call.option("env"), call.option("input")
    environment = {name: text(value) for name, value in given.items()} if isinstance(given, dict) else {}
    stdin = Stream(text(fed)) if fed is not None or call.option("stdin") else None
    folder, output = call.option("cwd"), Stream()
    with run.shell.setting(stdout=output):
        run.execute(arguments, cwd=None if folder is None else text(folder), environment=environment, stdin=stdin)
    printed = output.text() if run.shell.wants_lists() else HOLE
    if call.name in ("os.system", "subprocess.call", "subprocess.check_call"):
        return HOLE
    return printed if call.name.startswith(_RETURN_OUTPUT) else {"stdout": printed}


@function("os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell")
@function("child_process.exec Bun.$ bun.$ zx.$ $")
def run_shell(call: LibraryCall) -> Value:
    return _start(call, ["sh", "-c", call.text(0, "command cmd")])


@function("subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen Bun.spawn")
def run_list(call: LibraryCall) -> Value:
    command = call.get(0, "args")
    arguments = [command] if isinstance(command, str) else _arguments(command)
    return _start(call, ["sh", "-c", *arguments] if call.may("shell") else arguments)


@function("child_process.spawn child_process.execFile child_process.fork execa execa.execa Deno.Command")
def run_program(call: LibraryCall) -> Value:
    rest = call.option("args", call.get(1))
    arguments = [call.text(0), *(_arguments(rest) if isinstance(rest, list | str) else [])]
    if call.name.endswith("fork"):
        arguments.insert(0, "node")
    return _start(call, ["sh", "-c", " ".join(arguments)] if call.may("shell") else arguments)


function("os.execv os.execvp os.execve")(lambda call: _start(call, [call.text(0), *_arguments(call.get(1))[1:]]))
function("os.execl os.execlp")(lambda call: _start(call, [call.text(0), *_arguments(call.arguments[2:])]))
function("asyncio.create_subprocess_exec")(lambda call: _start(call, _arguments(call.arguments)))
function("runpy.run_path")(lambda call: _start(call, ["python", call.text(0), *_arguments(call.process.argv[1:])]))
