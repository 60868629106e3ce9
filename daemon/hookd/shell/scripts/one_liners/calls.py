"""What the calls of Perl, Ruby and PHP do to files. A method gets its object as the first argument."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from hookd.model.effects import HOLE
from hookd.model.paths import name_of
from hookd.shell.invocation import Invocation
from hookd.shell.scripts.one_liners.values import MAX_VALUES, Listed, Values, flat
from hookd.shell.scripts.opening import open_with_mode
from hookd.shell.values import sweep_of, swept

_PERL_OPEN = re.compile(r"\s*(\+?[<>]{1,2}|\|-?|-\|)?\s*(.*)", re.DOTALL)


class FunctionCall(NamedTuple):
    run: Invocation
    arguments: list[Values]  # at least one
    options: dict[str, Values]  # Ruby's keywords

    def at(self, position: int, default: str = HOLE) -> Values:
        return self.arguments[position] if position < len(self.arguments) else [default]


Model = Callable[[FunctionCall], None]


def _only(values: Values) -> str:
    return values[0] if len(values) == 1 else HOLE


def _each(change: Callable[[Invocation, str], object], start: int = 0, stop: int | None = None) -> Model:
    def model(call: FunctionCall) -> None:
        for path in flat(call.arguments[start:stop]):
            change(call.run, path)

    return model


def _first(change: Callable[[Invocation, str], object]) -> Model:
    return _each(change, stop=1)


def _open(call: FunctionCall, path_at: int = 0, mode_at: int = 1) -> None:
    for path in call.at(path_at):
        for mode in call.options.get("mode") or call.at(mode_at, "r"):
            open_with_mode(call.run, path, mode.partition(":")[0])


def _open_in_perl(call: FunctionCall) -> None:
    run, further = call.run, call.arguments[2:]
    for specification in call.at(1, ""):
        mode, rest = _PERL_OPEN.findall(specification)[0]
        if "|" in mode or rest.endswith("|"):
            _start(call._replace(arguments=further or [[rest.rstrip("|")]]))
        elif not rest.startswith("&"):
            for path in further[0] if further else [swept(rest.strip(), sweep_of([specification]))]:
                if ">" in mode or "+" in mode or (further and HOLE in specification):
                    run.write(path, append=">>" in mode)
                else:
                    run.read(path)


def _write_in_ruby(call: FunctionCall) -> None:
    _open(FunctionCall(call.run, [call.at(0), ["w"]], call.options))


def _put_contents(call: FunctionCall) -> None:
    for path in call.at(0):
        call.run.write(path, append="a" in "".join(call.at(2)))


def _log_error(call: FunctionCall) -> None:
    for path in flat(call.arguments[2:3]):
        call.run.write(path, append=True)


def _start(call: FunctionCall) -> None:
    """One word is a line for the shell, and several are a program and its arguments."""
    folder, first = _only(call.options.get("chdir", ["."])), call.at(0)
    if call.arguments[1:] or (isinstance(first, Listed) and first[1:]):
        call.run.execute(flat(call.arguments), cwd=folder)
    else:
        for command in first:
            call.run.execute_shell(command, cwd=folder)


def _start_first(call: FunctionCall) -> None:
    _start(call._replace(arguments=call.arguments[:1]))


def _pairs(call: FunctionCall) -> Iterator[tuple[str, str]]:
    """Each source with its new name. As many names as sources come from one loop, and so go in step."""
    sources, destinations = call.at(0), call.at(1)
    pairs = (
        zip(sources, destinations, strict=True) if len(sources) == len(destinations) else product(sources, destinations)
    )
    for source, destination in islice(pairs, MAX_VALUES):
        yield source, f"{destination}/{name_of(source)}" if call.run.is_folder(destination) else destination


def _transfer(change: Callable[[Invocation, str, str], object]) -> Model:
    def model(call: FunctionCall) -> None:
        for source, destination in _pairs(call):
            change(call.run, source, destination)

    return model


def _change_folder(call: FunctionCall) -> None:
    call.run.cwd = call.run.path(_only(call.at(0))) or HOLE


def _map_in_php(call: FunctionCall) -> None:
    for name in call.at(0):
        if call.arguments[1:] and (model := MODELS["php"].get(name)):
            model(call._replace(arguments=call.arguments[1:]))


def _not_followed(call: FunctionCall) -> None:
    call.run.unknown("hookd does not follow this call", [*flat(call.arguments), *call.run.args])


_move, _copy = _transfer(Invocation.move), _transfer(Invocation.copy)
_symlink, _hard_link = _transfer(Invocation.symlink), _transfer(Invocation.hard_link)
_delete_tree = partial(Invocation.delete, recursive=True)
_change_modes_below = partial(Invocation.change_mode, recursive=True)

_PERL: dict[str, Model] = {
    "open": _open_in_perl,
    "sysopen": partial(_open, path_at=1, mode_at=2),
    "write_file write_text write_binary": _first(Invocation.write),
    "append_file": _first(partial(Invocation.write, append=True)),
    "truncate": _first(Invocation.edit),
    "unlink rmdir": _each(Invocation.delete),
    "rmtree": _first(_delete_tree),
    "remove_tree": _each(_delete_tree),
    "chmod": _each(Invocation.change_mode, 1),
    "chown utime": _each(Invocation.change_mode, 2),
    "touch": _each(Invocation.touch),
    "rename move mv": _move,
    "copy cp": _copy,
    "symlink": _symlink,
    "link": _hard_link,
    "system exec": _start,
    "chdir": _change_folder,
    "eval tie ->spew ->spew_raw ->spew_utf8 ->append ->append_utf8 ->edit ->edit_utf8 ->edit_lines ->edit_lines_utf8 "
    "->remove ->remove_tree ->move ->copy ->touch ->chmod": _not_followed,
}
# The functions of FileUtils and Kernel go by their bare names.
_RUBY: dict[str, Model] = {
    "open File.open File.new IO.sysopen": _open,
    "File.write File.binwrite IO.write IO.binwrite": _write_in_ruby,
    "File.read File.binread File.readlines File.foreach IO.read IO.binread IO.readlines IO.foreach": _first(
        Invocation.read
    ),
    "File.truncate": _first(Invocation.edit),
    "File.delete File.unlink": _each(Invocation.delete),
    "Dir.delete Dir.rmdir Dir.unlink rm rm_f remove remove_file safe_unlink rmdir": _first(Invocation.delete),
    "rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure": _first(_delete_tree),
    "File.chmod File.lchmod chmod": _each(Invocation.change_mode, 1),
    "File.chown File.lchown File.utime File.lutime chown": _each(Invocation.change_mode, 2),
    "chmod_R": _each(_change_modes_below, 1),
    "chown_R": _each(_change_modes_below, 2),
    "touch": _first(Invocation.touch),
    "File.rename mv move": _move,
    "IO.copy_stream File.copy_stream copy_stream cp cp_r cp_lr copy copy_entry copy_file install": _copy,
    "File.symlink ln_s ln_sf symlink": _symlink,
    "File.link ln link link_entry": _hard_link,
    "system exec spawn Process.spawn Process.exec Open3.capture2 Open3.capture2e Open3.capture3 Open3.popen2 "
    "Open3.popen2e Open3.popen3": _start,
    "IO.popen": _start_first,
    "Dir.chdir chdir cd": _change_folder,
    "eval Pathname Pathname.new Pathname.glob": _not_followed,
}
_PHP: dict[str, Model] = {
    "fopen gzopen splfileobject": _open,
    "file_put_contents": _put_contents,
    "error_log": _log_error,
    "file_get_contents file readfile": _first(Invocation.read),
    "unlink rmdir": _first(Invocation.delete),
    "chmod chown chgrp lchown lchgrp": _first(Invocation.change_mode),
    "touch": _first(Invocation.touch),
    "rename": _move,
    "copy": _copy,
    "symlink": _symlink,
    "link": _hard_link,
    "system exec shell_exec passthru popen proc_open": _start_first,
    "chdir": _change_folder,
    "array_map": _map_in_php,
    "eval": _not_followed,
}
MODELS = {
    language: {name: model for names, model in table.items() for name in names.split()}
    for language, table in (("perl", _PERL), ("ruby", _RUBY), ("php", _PHP))
}
