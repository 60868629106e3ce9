"""Opening, writing, moving and deleting files."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from hookd.model.effects import HOLE
from hookd.model.paths import name_of
from hookd.shell.scripts.library import LibraryCall, contents, function, unknown
from hookd.shell.scripts.library.locations import temporary_folder
from hookd.shell.scripts.library.texts import replace_text
from hookd.shell.scripts.opening import open_with_mode
from hookd.shell.scripts.values import Handle, Symbol, Value, is_known, items, text, words
from hookd.shell.values import Stream

if TYPE_CHECKING:
    from hookd.shell.scripts.process import Process

_MODES_OF_FLAGS = {"O_TRUNC": "w", "O_APPEND": "a", "O_WRONLY": "+", "O_RDWR": "+", "O_CREAT": "x"}
_ARCHIVE_ENDINGS = {"gztar": "tar.gz", "bztar": "tar.bz2", "xztar": "tar.xz", "zstdtar": "tar.zst"}
_UNPACKERS = {"tarfile": ("tar", "-xf"), "zipfile": ("unzip", "-o")}


def _mode(value: Value) -> str:
    if isinstance(value, str):
        return value.partition(":")[0]
    flags = [value] if isinstance(value, Symbol) else items(value)
    names = [flag.name.rpartition(".")[2] if isinstance(flag, Symbol) else HOLE for flag in flags]
    return "".join(_MODES_OF_FLAGS.get(name, "" if name.startswith("O_") else HOLE) for name in names)


def _is_open_file(value: Value) -> bool:
    return isinstance(value, Handle | int)


@function("open io.open io.FileIO codecs.open gzip.open bz2.open lzma.open os.open fs.open .open fs.createReadStream")
@function("tarfile.open tarfile.TarFile zipfile.ZipFile gzip.GzipFile aiofiles.open")
def open_file(call: LibraryCall) -> Value:
    if _is_open_file(call.get(0)):
        return Handle("/dev/stdin") if call.get(0) == 0 else call.get(0)
    mode = "r" if call.name == "fs.createReadStream" else _mode(call.get(1, "mode flags", "r"))
    open_with_mode(call.run, call.path(), mode)
    return Handle(call.path(), _UNPACKERS.get(call.name.partition(".")[0], ()))


@function("Deno.open")
def open_with_options(call: LibraryCall) -> Value:
    open_with_mode(call.run, call.path(), "+" if any(map(call.may, ("write", "append", "truncate"))) else "r")
    return Handle(call.path())


@function("fs.createWriteStream Deno.create logging.FileHandler")
def open_for_writing(call: LibraryCall) -> Value:
    open_with_mode(call.run, call.path(), _mode(call.option("flags", "w")))
    return Handle(call.path())


@function("sqlite3.connect shelve.open dbm.open")
def open_database(call: LibraryCall) -> Value:
    call.run.unknown("it opens a database, which a statement may change", [call.path()])
    return HOLE


@function(".read_text .read_bytes .read .text fs.readFile Deno.readTextFile Deno.readFile")
def read(call: LibraryCall) -> Value:
    given = call.get(0)
    if isinstance(given, Handle | int):
        is_whole = call.name != ".read" or call.get(1) is None
        return contents(call.process, getattr(given, "path", "/dev/stdin")) if is_whole else HOLE
    if call.name in (".read", ".text"):
        return given if isinstance(given, str) and call.get(1) is None else unknown(call)
    call.run.read(call.path())
    return contents(call.process, call.path())


def lines_of(process: Process, value: Value) -> Value:
    """The lines of an open file. Any other value stays as it is."""
    if not isinstance(value, Handle):
        return value
    whole = contents(process, value.path)
    return HOLE if HOLE in whole else whole.splitlines(keepends=True)


function(".readlines")(lambda call: lines_of(call.process, call.get(0)))
function("json.load")(lambda call: call.apply(Symbol("json.loads"), call.apply(Symbol(".read"), call.get(0))))
function("Bun.file")(lambda call: Handle(call.path()))
function(".fileno .writer")(lambda call: call.get(0))
function(".write")(lambda call: HOLE if isinstance(call.get(0), Handle) else unknown(call))


@function(".write_text .write_bytes fs.writeFile fs.outputFile fs.appendFile Bun.write Deno.writeTextFile")
@function("Deno.writeFile fs.writeJson fs.outputJson")
def write(call: LibraryCall) -> Value:
    target = call.get(0)
    if _is_open_file(target) and call.name != "Bun.write":
        return HOLE
    appends = "append" in call.name or "a" in text(call.option("flag", "")) or call.may("append")
    content = HOLE if "Json" in call.name else call.text(1, "data")
    call.run.write(target.path if isinstance(target, Handle) else call.path(), Stream(content), append=appends)
    return HOLE


@function("fileinput.input fileinput.FileInput")
def file_input(call: LibraryCall) -> Value:
    for path in words([call.get(0, "files") or call.process.argv[1:]]):
        if call.get(1, "inplace"):
            if backup := call.text(2, "backup", ""):
                call.run.copy(path, path + backup, follow=False)
            call.run.edit(path, follow=False)
        else:
            call.run.read(path)
    return HOLE


@function("os.remove os.unlink os.rmdir os.removedirs .unlink .rmdir fs.unlink fs.rmdir fs.rm Deno.remove")
def delete(call: LibraryCall) -> Value:
    is_recursive = call.may("recursive")
    takes_files = is_recursive or not call.name.endswith(("rmdir", "removedirs"))
    if takes_files or call.run.is_folder(call.path()):
        call.run.delete(call.path(), recursive=is_recursive)
    return None


@function("shutil.rmtree fs.remove fs.emptyDir rimraf rimraf.sync rimraf.rimraf")
def delete_tree(call: LibraryCall) -> Value:
    call.run.delete(call.path(), recursive=True)
    return None


def _destination(call: LibraryCall) -> str:
    """Some functions put the file inside a folder that they are given."""
    enters = call.name in ("shutil.move", "shutil.copy", "shutil.copy2") and call.run.is_folder(call.path(1))
    return f"{call.path(1)}/{name_of(call.path())}" if enters else call.path(1)


@function("os.rename os.renames os.replace shutil.move fs.rename fs.move Deno.rename .rename .replace")
def move(call: LibraryCall) -> Value:
    if call.name.startswith(".") and (len(call.arguments) > 2 or not isinstance(call.get(1, "target"), str)):
        return replace_text(call)
    destination = _destination(call)
    call.run.move(call.path(), destination)
    return destination


@function("shutil.copy shutil.copy2 shutil.copyfile shutil.copytree fs.copyFile fs.cp fs.copy Deno.copyFile")
def copy(call: LibraryCall) -> Value:
    destination = _destination(call)
    call.run.copy(call.path(), destination)
    return destination


@function("os.symlink os.link fs.symlink fs.link Deno.symlink Deno.link .symlink_to .hardlink_to")
def link(call: LibraryCall) -> Value:
    existing, new = (call.path(1), call.path()) if call.name.startswith(".") else (call.path(), call.path(1))
    if call.run.kind(new, follow=False) is None:  # none of them replaces a file
        (call.run.symlink if "symlink" in call.name else call.run.hard_link)(existing, new)
    return None


@function("os.chmod os.chown os.lchown os.utime os.fchmod os.setxattr shutil.chown .chmod .lchmod fs.chmod fs.chown")
@function("fs.utimes fs.lutimes fs.fchmod fs.futimes Deno.chmod Deno.chown Deno.utime shutil.copymode shutil.copystat")
def change_mode(call: LibraryCall) -> Value:
    subject, position = call.get(0), 1 if call.name.startswith("shutil.copy") else 0
    call.run.change_mode(subject.path if isinstance(subject, Handle) else call.path(position))
    return None


@function("os.truncate fs.truncate Deno.truncate")
def truncate(call: LibraryCall) -> Value:
    if not _is_open_file(call.get(0)):
        call.run.edit(call.path())
    return None


@function(".touch fs.ensureFile")
def touch(call: LibraryCall) -> Value:
    call.run.touch(call.path())
    return None


@function("os.mkdir os.makedirs .mkdir fs.mkdir fs.ensureDir fs.mkdirp Deno.mkdir")
def make_folder(call: LibraryCall) -> Value:
    call.run.make_folder(call.path())
    return None


def _temporary_path(call: LibraryCall) -> str:
    call.run.shell.temporaries += 1
    folder = text(call.option("dir") or temporary_folder(call))
    start = call.path() if call.name == "fs.mkdtemp" else os.path.join(folder, "tmp")
    return f"{start}script{call.run.shell.temporaries}"


@function("tempfile.mkdtemp tempfile.TemporaryDirectory fs.mkdtemp Deno.makeTempDir")
def make_temporary_folder(call: LibraryCall) -> Value:
    path = _temporary_path(call)
    call.run.make_folder(path)
    return path


@function("tempfile.mkstemp tempfile.mktemp tempfile.NamedTemporaryFile tempfile.TemporaryFile Deno.makeTempFile")
def make_temporary_file(call: LibraryCall) -> Value:
    path = _temporary_path(call)
    call.run.write(path)
    if call.name == "tempfile.mkstemp":
        return [Handle(path), path]
    return Handle(path) if call.name.endswith("TemporaryFile") else path


@function("shutil.make_archive")
def pack(call: LibraryCall) -> Value:
    kind = call.text(1, "format")
    archive = f"{call.text(0, 'base_name')}.{_ARCHIVE_ENDINGS.get(kind, kind)}"
    call.run.read(call.text(2, "root_dir", "."))
    call.run.write(archive)
    return archive


@function(".extractall .extract shutil.unpack_archive")
def extract(call: LibraryCall) -> Value:
    archive = call.get(0, "filename")
    if call.name == "shutil.unpack_archive":
        archive = Handle(text(archive), _UNPACKERS["zipfile" if text(archive).endswith(".zip") else "tarfile"])
    if not isinstance(archive, Handle) or not archive.unpacker:
        return unknown(call)
    member = [call.text(1, "member")] if call.name == ".extract" and is_known(call.get(1, "member")) else []
    folder = call.text(1 + (call.name == ".extract"), "path extract_dir", ".")
    call.run.make_folder(folder)
    call.run.execute([*archive.unpacker, call.run.path(archive.path) or HOLE, *member], cwd=folder)
    return None


@function("urllib.request.urlretrieve urllib.request.urlopen requests.get httpx.get fetch")
def download(call: LibraryCall) -> Value:
    call.run.fetch(call.text(0, "url"))
    if call.name.endswith("urlretrieve") and call.get(1, "filename"):
        call.run.write(call.text(1, "filename"))
    return HOLE
