"""Wrappers that are described as data."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from hookd.catalogue.wrappers import KnownWrapper, known_wrappers
from hookd.shell.invocation import Invocation
from hookd.shell.machines import Machine, run_elsewhere
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program

_ENTER_KEYS = ("Enter", "ENTER", "C-m", "C-j", "KPEnter")


@program(*(name for name, wrappers in known_wrappers().items() if wrappers[0].transparent))
def transparent(run: Invocation) -> None:
    unwrap(run, known_wrappers()[run.name])


def unwrap(run: Invocation, wrappers: Iterable[KnownWrapper]) -> bool:
    """Follow the command of the first wrapper whose subcommand is given. Returns whether there is one."""
    for wrapper in wrappers:
        own = Parsed()
        words = _after_subcommand(wrapper, run.args, own)
        if words is not None:
            _follow(run, wrapper, _command(wrapper, words, own), own)
            return True
    return False


def _after_subcommand(wrapper: KnownWrapper, words: list[str], own: Parsed) -> list[str] | None:
    for names in wrapper.subcommand:
        words = _take_options(wrapper, words, own)
        if not words or words.pop(0) not in names.split("|"):
            return None
    return words


def _command(wrapper: KnownWrapper, words: list[str], own: Parsed) -> list[str]:
    """The command in `words`. The wrapper's options and operands are added to `own`."""
    if wrapper.after:
        end = next((index for index, word in enumerate(words) if word in wrapper.after), len(words))
        before, command = words[:end], words[end + 1 :]
        own.operands = _take_options(wrapper, before, own, in_order=False)
    else:
        words = _take_options(wrapper, words, own)
        own.operands, command = words[: wrapper.operands], words[wrapper.operands :]
        if wrapper.operands:  # some read options after their own operands too, as in `setarch x86_64 -R`
            command = _take_options(wrapper, command, own)
    if code := _value(own, wrapper.code):
        return ["sh", "-c", code]
    if wrapper.keystrokes:
        command = ["\n" if key in _ENTER_KEYS else key for key in command]
    is_code = wrapper.shell == "joined" or (wrapper.shell == "one-word" and len(command) == 1)
    return ["sh", "-c", " ".join(command)] if command and is_code else command


def _follow(run: Invocation, wrapper: KnownWrapper, command: list[str], own: Parsed) -> None:
    if own.has("help", "version", *_names(wrapper.idle)):
        return
    if log := _value(own, wrapper.logs):
        run.write(log, append=own.has(*_names(wrapper.appends)))
    if not wrapper.transparent:
        run.unknown("it may run code of its own")
    if wrapper.machine:
        name = _value(own, wrapper.target) or " ".join(own.operands[: wrapper.operands])
        run_elsewhere(run, command or ["sh"], Machine(wrapper.machine, name, is_disposable=wrapper.disposable))
    elif command:
        with run.shell.setting(in_background=run.shell.in_background or wrapper.background):
            run.execute(command)


def _take_options(wrapper: KnownWrapper, words: Sequence[str], own: Parsed, *, in_order: bool = True) -> list[str]:
    parsed = _parser(wrapper, in_order).parse(words)
    own.given |= parsed.given
    return parsed.operands


@lru_cache(maxsize=256)
def _parser(wrapper: KnownWrapper, in_order: bool) -> Options:
    with_values = _names((*wrapper.options, *wrapper.code, *wrapper.target, *wrapper.logs))
    spec = [*_names((*wrapper.idle, *wrapper.appends)), *(f"{name}=" for name in with_values)]
    return Options(" ".join(spec), in_order=in_order, single_dash=wrapper.one_dash)


def _names(options: Sequence[str]) -> list[str]:
    return [option.lstrip("-") for option in options]


def _value(own: Parsed, options: Sequence[str]) -> str | None:
    return next(filter(None, map(own.value, _names(options))), None)
