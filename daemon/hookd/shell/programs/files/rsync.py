"""rsync."""

import re
from collections.abc import Iterator
from functools import partial

from hookd.host.files import Kind
from hookd.model.effects import HOLE, Action
from hookd.model.paths import name_of
from hookd.shell.globs import matcher
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import (
    derived,
    exists,
    is_remote,
    is_up_to_date,
    listed_in,
    members,
    path_in,
    status_on_disk,
)
from hookd.shell.programs.runners import run_helper

RSYNC = (
    "a,archive r,recursive d,dirs R,relative n,dry-run,list-only u,update I,ignore-times c,checksum b,backup l,links "
    "L,copy-links f,filter= delete,del,delete-before,delete-during,delete-delay,delete-after delete-excluded "
    "remove-source-files ignore-existing existing,ignore-non-existing inplace,append files-from= log-file= suffix= "
    "backup-dir= e,rsh= chmod= chown= write-batch= only-write-batch= include= exclude= include-from= exclude-from= "
    "partial compress,z group,g "
    "other,rsync-path,T,temp-dir,B,block-size,M,remote-option,port,timeout,contimeout,bwlimit,max-size,min-size,"
    "max-delete,max-alloc,link-dest,copy-dest,compare-dest,partial-dir,out-format,info,debug,stderr,password-file,"
    "log-file-format,modify-window,compress-level,compress-choice,skip-compress,checksum-choice,checksum-seed,usermap,"
    "groupmap,copy-as,address,sockopts,outbuf,stop-after,stop-at,protocol,iconv="
)
_TAKES_FILES = {"+": True, "include": True, "-": False, "exclude": False}


@program("rsync")
@takes(RSYNC)
def rsync(run: Invocation, options: Parsed) -> None:
    run.makes_parents = True
    for log in options.values("log-file") + options.values("write-batch") + options.values("only-write-batch"):
        run.write(log, append=True)
    if (remote_shell := options.value("e")) and any(map(is_remote, options.operands)):
        run_helper(run, remote_shell)
    if options.has("n", "only-write-batch") or len(options.operands) < 2:
        return
    *sources, target = options.operands
    if (listing := options.value("files-from")) is not None:
        sources = [derived(f"{sources[0]}/./{name}", name) for name in listed_in(run, listing)]
    transfer = _Transfer(run, options, target)
    for source in sources:
        transfer.send(source, is_alone=len(sources) == 1)
    transfer.delete_extras()


def _rules(run: Invocation, options: Parsed) -> Iterator[tuple[bool, str]]:
    """The filter rules in order: whether each takes or leaves what its pattern matches. The first that matches wins."""
    for name, value in options.sequence:
        if name == "f":
            name, _, value = value.partition(" ")
        if name in _TAKES_FILES:
            yield _TAKES_FILES[name], value
        elif name in ("include-from", "exclude-from"):
            for line in listed_in(run, value):
                yield (line[0] == "+", line[2:]) if line[:2] in ("+ ", "- ") else (name == "include-from", line)


def _matches(pattern: str, name: str, is_folder: bool) -> bool:
    if pattern.endswith("/***"):
        return _matches(pattern[:-3], name, is_folder) or _matches(pattern[:-1], name, is_folder)
    if pattern.endswith("/") and not is_folder:
        return False
    is_anchored, pattern = pattern.startswith("/"), pattern.strip("/")
    if "**" in pattern:
        return matcher(f"/{pattern}" if is_anchored else f"*/{pattern.removeprefix('**/')}")(f"/{name}")
    wanted, parts = pattern.split("/"), name.split("/")
    parts = parts if is_anchored else parts[-len(wanted) :]
    return len(parts) == len(wanted) and all(matcher(one)(part) for one, part in zip(wanted, parts, strict=True))


class _Transfer:
    def __init__(self, run: Invocation, options: Parsed, target: str) -> None:
        self._run = run
        self._options = options
        self._target = target
        self._rules = list(_rules(run, options))
        self._recurses = options.has("r") or (options.has("a") and not options.has("files-from"))
        self._deletes = options.has("delete", "delete-excluded") and (self._recurses or options.has("d"))
        self._sent: set[str] = set()
        self._mirrored: dict[str, None] = {}  # the folders, relative to the target, that were sent whole

    def send(self, source: str, *, is_alone: bool) -> None:
        run, target = self._run, self._target
        spelled = source.partition(":")[2] if is_remote(source) else source
        if self._options.has("R", "files-from"):
            name = re.sub(r"^(?:\.?/)+|^\.$", "", spelled.rpartition("/./")[2]).rstrip("/")
        else:
            name = "" if spelled.rpartition("/")[2] in ("", ".", "..") else name_of(spelled)
        name = derived(name, source)
        goes_inside = not is_alone or target.endswith("/") or run.is_folder(target) or self._options.has("R")
        if is_remote(source) or run.kind(source) is None:
            self._send_unseen(path_in(target, name.replace("*", HOLE)) if goes_inside else target)
            return
        run.read(source)
        if run.kind(source, follow=self._options.has("L")) is not Kind.FOLDER:
            if self._keeps("", name, False):
                self._sent.add(name)
                self._send_file(source, path_in(target, name) if goes_inside else target)
        elif (self._recurses or self._options.has("d")) and (not name or self._keeps("", name, True)):
            self._send_folder(source, name)

    def _keeps(self, folder: str, name: str, is_folder: bool) -> bool:
        self._run.shell.budget.check()
        path = path_in(folder, name)
        return next((is_taken for is_taken, pattern in self._rules if _matches(pattern, path, is_folder)), True)

    def _send_unseen(self, destination: str) -> None:
        if is_remote(self._target):
            return
        if not self._run.is_folder(destination):
            self._run.write(destination, follow=False)
            return
        self._run.change_below(destination)
        if self._deletes:
            self._run.change_below(destination, Action.DELETE)

    def _send_folder(self, source: str, name: str) -> None:
        run, destination = self._run, path_in(self._target, name)
        if is_remote(self._target) and not self._options.has("remove-source-files"):
            return
        found = members(run, source, partial(self._keeps, name))
        if found is None:
            if exists(run, destination):
                self._send_unseen(destination)
            elif not is_remote(self._target):
                run.copy(source, destination)
            if self._options.has("remove-source-files"):
                run.change_below(source, Action.DELETE)
            return
        self._mirrored[name] = None
        self._sent.add(name)
        for inner, kind in {"": Kind.FOLDER, **found}.items():
            self._sent.add(path_in(name, inner))
            if kind is not Kind.FOLDER and (self._recurses or "/" not in inner):
                self._send_file(path_in(source, inner), path_in(destination, inner))
            elif kind is Kind.FOLDER and not is_remote(self._target):
                run.make_folder(path_in(destination, inner))

    def _send_file(self, source: str, destination: str) -> None:
        run, options = self._run, self._options
        is_there = exists(run, destination)
        if options.has("ignore-existing" if is_there else "existing"):
            return
        if options.has("u") and is_up_to_date(run, source, destination):
            return
        if not is_remote(self._target) and not self._looks_the_same(source, destination):
            if is_there and options.has("b", "backup-dir"):
                self._back_up(destination)
            run.copy(source, destination, follow=False, keep_links=options.has("a", "l") and not options.has("L"))
        if options.has("remove-source-files"):
            run.delete(source)

    def _back_up(self, file: str) -> None:
        folder, suffix = self._options.value("backup-dir"), self._options.value("suffix")
        if folder:
            backup = path_in(path_in(self._target, folder), name_of(file)) + (suffix or "")
        else:
            backup = file + (suffix or "~")
        self._run.write(derived(backup, file))

    def _looks_the_same(self, source: str, destination: str) -> bool:
        if self._options.has("I", "c", "chmod", "chown"):
            return False
        one, other = (status_on_disk(self._run, self._run.path(path)) for path in (source, destination))
        if one is None or other is None:
            return False
        return (one.st_size, one.st_mtime_ns, one.st_mode) == (other.st_size, other.st_mtime_ns, other.st_mode)

    def delete_extras(self) -> None:
        if not self._deletes or is_remote(self._target):
            return
        for name in self._mirrored:
            folder = path_in(self._target, name)
            if self._options.has("delete-excluded"):
                found = members(self._run, folder)
            else:
                found = members(self._run, folder, partial(self._keeps, name))
            if found is None:
                self._run.change_below(folder, Action.DELETE)
            for inner in reversed(found or {}):
                if path_in(name, inner) not in self._sent:
                    self._run.delete(path_in(folder, inner))
