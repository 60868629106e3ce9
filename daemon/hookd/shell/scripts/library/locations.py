"""Path arithmetic, the environment, and questions about what is on disk."""

import os
import re
from urllib.parse import unquote

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.shell.scripts.library import LibraryCall, function
from hookd.shell.scripts.library.members import base_of, folder_of, split_ending
from hookd.shell.scripts.values import Value, is_known, text

_VARIABLE = re.compile(r"\$\w+|\$\{\w+\}")


def _normal(path: str) -> str:
    return path if HOLE in path else os.path.normpath(path)


def _absolute(call: LibraryCall, path: str) -> str:
    return path if path.startswith(HOLE) else _normal(os.path.join(call.run.cwd, path))


def _as_pathlib(path: str) -> str:
    """pathlib drops `./` and spare slashes, which a script's tests can see, but keeps `..`."""
    parts = [part for part in path.split("/") if part not in ("", ".")]
    return "/" * path.startswith("/") + "/".join(parts) or "."


def _beside(path: str, name: str) -> str:
    return _as_pathlib(f"{folder_of(path)}/{name}")


def _joined(call: LibraryCall) -> str:
    return os.path.join("", *map(text, call.arguments)) or "."


@function("pathlib.Path pathlib.PurePath pathlib.PosixPath pathlib.PurePosixPath .joinpath /")
def join_in_pathlib(call: LibraryCall) -> Value:
    return _as_pathlib(_joined(call))


@function("path.join path.normalize os.path.normpath")
def join_and_normalise(call: LibraryCall) -> Value:
    return _normal("/".join(filter(None, map(text, call.arguments))))


@function("os.path.realpath fs.realpath .resolve")
def real_path(call: LibraryCall) -> Value:
    return call.run.path(call.path()) or _absolute(call, call.path())


function("os.path.join")(_joined)
function("path.resolve os.path.abspath .absolute")(lambda call: _absolute(call, _joined(call)))
function("os.path.dirname path.dirname")(lambda call: folder_of(call.path()))
function("os.path.basename path.basename")(lambda call: base_of(call.path()).removesuffix(call.text(1, "", "")))
function("os.path.split")(lambda call: [folder_of(call.path()), base_of(call.path())])
function("os.path.splitext")(lambda call: split_ending(call.path()))
function("path.extname")(lambda call: split_ending(call.path())[1])
function(".with_suffix")(lambda call: text(split_ending(call.path())[0]) + call.text(1))
function(".with_name")(lambda call: _beside(call.path(), call.text(1)))
function(".with_stem")(lambda call: _beside(call.path(), call.text(1) + text(split_ending(call.path())[1])))
function("os.getcwd process.cwd Deno.cwd pathlib.Path.cwd")(lambda call: call.run.cwd)
function("os.homedir pathlib.Path.home")(lambda call: call.process.variable("HOME"))
function("url.fileURLToPath")(lambda call: call.text(0).removeprefix("file://"))
function("url.pathToFileURL")(lambda call: _absolute(call, call.path()))


@function("URL url.URL")
def url(call: LibraryCall) -> Value:
    """A file's URL is kept as its path."""
    base, path = call.text(1, "", "").removeprefix("file://"), unquote(call.text(0).removeprefix("file://"))
    return _normal(os.path.join(os.path.dirname(base), path))


@function("os.path.relpath .relative_to path.relative")
def relative(call: LibraryCall) -> Value:
    path, start = _absolute(call, call.path()), _absolute(call, call.text(1, "start", "."))
    if call.name == "path.relative":
        path, start = start, path
    return HOLE if HOLE in path + start else os.path.relpath(path, start)


@function("os.path.expanduser .expanduser")
def expand_home(call: LibraryCall) -> Value:
    first, slash, rest = call.path().partition("/")
    return text(call.process.variable("HOME")) + slash + rest if first == "~" else call.path()


@function("os.path.expandvars")
def expand_variables(call: LibraryCall) -> Value:
    return _VARIABLE.sub(lambda found: call.process.variable(found[0].strip("${}")) or HOLE, call.path())


@function("os.getenv os.environ.get Deno.env.get")
def variable(call: LibraryCall) -> Value:
    value = call.process.variable(call.text(0, "key"))
    return call.get(1, "default") if value is None else value


@function("os.chdir contextlib.chdir process.chdir Deno.chdir")
def change_folder(call: LibraryCall) -> Value:
    call.run.cwd = call.run.path(call.path()) or HOLE
    return None


@function("tempfile.gettempdir os.tmpdir")
def temporary_folder(call: LibraryCall) -> Value:
    return call.run.variable("TMPDIR") or "/tmp"


@function("os.path.isdir .is_dir .isDirectory os.path.isfile .is_file .isFile")
def is_kind(call: LibraryCall) -> Value:
    """A missing file is left undecided: something that was not followed may have made it."""
    kind = call.run.kind(call.path()) if is_known(call.get(0)) else None
    return HOLE if kind is None else (kind is Kind.FOLDER) == ("dir" in call.name.lower())


@function("os.path.islink .is_symlink")
def is_link(call: LibraryCall) -> Value:
    kind = call.run.kind(call.path(), follow=False) if is_known(call.get(0)) else None
    return HOLE if kind is None else kind is Kind.LINK


@function("fs.stat fs.lstat")
def status(call: LibraryCall) -> Value:
    """The path stands in for its status, so that `isDirectory` can be answered."""
    return call.path()
