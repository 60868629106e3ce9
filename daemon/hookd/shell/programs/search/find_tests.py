"""The tests of find's expression. Each answers true, false, or None when that cannot be known."""

import grp
import math
import operator
import os
import pwd
import re
import stat
import time
from collections.abc import Callable

from msgspec import Struct

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.shell.globs import matcher
from hookd.shell.invocation import Invocation
from hookd.shell.programs.files import status_on_disk
from hookd.shell.programs.files.pathnames import name_part
from hookd.shell.programs.search.dates import end_of_today, timestamp_of
from hookd.shell.regexes import compile_posix, matchable


class Found(Struct):
    spelled: str
    start: str
    path: str  # real, and past a symlink that find follows
    kind: Kind | None  # None for the stand-in for everything that a walk would find
    depth: int


Test = Callable[[Found], bool | None]

KINDS = {"f": Kind.FILE, "d": Kind.FOLDER, "l": Kind.LINK} | dict.fromkeys("bcps", Kind.SPECIAL)
SIZE_UNITS = {"": 512, "b": 512, "c": 1, "w": 2, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
COUNTS = {"-links": "st_nlink", "-inum": "st_ino", "-uid": "st_uid", "-gid": "st_gid"}
COMPARISONS = {"+": operator.gt, "-": operator.lt, "": operator.eq}
CLASSES = {"u": 0o700, "g": 0o070, "o": 0o007, "a": 0o777}
PERMISSIONS = {"r": 0o444, "w": 0o222, "x": 0o111}

_FROM_EMACS = {"+": r"\+", "?": r"\?", r"\+": "+", r"\?": "?"}
_NEWER = re.compile("-newer([acm])([acmt])")
_NEWER_SPELLINGS = {"-newer": "-newermm", "-anewer": "-neweram", "-cnewer": "-newercm"}
_AMOUNT = re.compile(r"([-+]?)([0-9]{1,18})([a-zA-Z]?)")


def undecided(_found: Found) -> None:
    return None


def build_test(run: Invocation, name: str, value: str, dialect: str, *, by_days: bool) -> Test:
    """`dialect` is that of `-regextype`, and `by_days` says that the test comes after `-daystart`."""
    if HOLE in value:
        return undecided
    ignore_case = name.startswith("-i")
    match name:
        case "-name" | "-iname":
            matches = _glob(value, ignore_case)
            return lambda found: matches(name_part(found.spelled))
        case "-path" | "-ipath" | "-wholename" | "-iwholename":
            matches = _glob(value, ignore_case)
            return lambda found: matches(found.spelled)
        case "-lname" | "-ilname":
            matches = _glob(value, ignore_case)
            return lambda found: found.kind is Kind.LINK and matches(run.files.link_target(found.path))
        case "-regex" | "-iregex":
            return _regex_test(value, dialect, ignore_case)
        case "-type":
            kinds = [KINDS.get(letter) for letter in value.split(",")]
            return lambda found: found.kind in kinds
        case "-xtype":
            kinds = [KINDS.get(letter) for letter in value.split(",")]
            return lambda found: (run.kind(found.path) or Kind.LINK) in kinds
        case "-empty":
            return lambda found: _is_empty(run, found)
    test = _status_test(run, name, value, end_of_today() if by_days else time.time())
    if test is None:
        return undecided

    def test_status(found: Found) -> bool | None:
        status = status_on_disk(run, found.path)
        return None if status is None else test(status)

    return test_status


def _glob(pattern: str, ignore_case: bool) -> Callable[[str], bool]:
    """find knows nothing of the shell's `@(a|b)`."""
    return matcher(re.sub(r"(?<!\\)[()]", r"\\\g<0>", pattern), ignore_case=ignore_case)


def _regex_test(pattern: str, dialect: str, ignore_case: bool) -> Test:
    if dialect == "emacs":  # basic syntax, except that `+` and `?` need no backslash
        pattern = re.sub(r"\[[^\]]{1,500}\]|\\?[+?]|\\.", lambda token: _FROM_EMACS.get(token[0], token[0]), pattern)
    extended = dialect.endswith(("extended", "egrep", "awk"))
    regex = compile_posix(pattern, extended=extended, ignore_case=ignore_case)
    return (lambda found: regex.fullmatch(matchable(found.spelled)) is not None) if regex else undecided


def _is_empty(run: Invocation, found: Found) -> bool | None:
    if found.kind is not Kind.FILE:
        return found.kind is Kind.FOLDER and not run.files.entries(found.path)
    if status := status_on_disk(run, found.path):
        return status.st_size == 0
    text = run.files.contents(found.path).plain_text()
    return None if text is None else not text


def _status_test(run: Invocation, name: str, value: str, now: float) -> Callable[[os.stat_result], bool] | None:
    if name == "-samefile":
        other = status_on_disk(run, run.path(value, follow=False))
        return other and (lambda status: os.path.samestat(status, other))
    if newer := _NEWER.fullmatch(_NEWER_SPELLINGS.get(name, name)):
        return _newer_test(run, newer[1], newer[2], value)
    if name in ("-user", "-group", "-nouser", "-nogroup"):
        return _owner_test(name, value)
    if name == "-perm":
        return _mode_test(value)
    if name == "-executable":
        return _mode_test("/111")
    amount = _AMOUNT.fullmatch(value)
    if amount is None:
        return None
    measure, limit = _measure(name, amount[3], now, is_bound=bool(amount[1])), int(amount[2])
    if measure is None:
        return None
    compare = COMPARISONS[amount[1]]
    return lambda status: compare(measure(status), limit)


def _newer_test(run: Invocation, own: str, others: str, value: str) -> Callable[[os.stat_result], bool] | None:
    """`own` and `others` are the letters of `-newerXY`."""
    if others == "t":
        seconds = timestamp_of(value)
        limit = None if seconds is None else int(seconds * 1e9)
    else:
        other = status_on_disk(run, run.path(value, follow=False))
        limit = getattr(other, f"st_{others}time_ns") if other else None
    return None if limit is None else lambda status: getattr(status, f"st_{own}time_ns") > limit


def _owner_test(name: str, value: str) -> Callable[[os.stat_result], bool] | None:
    is_user = name.endswith("user")
    owner = operator.attrgetter("st_uid" if is_user else "st_gid")
    if name.startswith("-no"):
        return lambda status: not _has_name(owner(status), is_user=is_user)
    try:
        wanted = pwd.getpwnam(value).pw_uid if is_user else grp.getgrnam(value).gr_gid
    except (KeyError, ValueError):
        if not re.fullmatch("[0-9]{1,10}", value):
            return None
        wanted = int(value)
    return lambda status: owner(status) == wanted


def _has_name(id_: int, *, is_user: bool) -> bool:
    try:
        return bool(pwd.getpwuid(id_) if is_user else grp.getgrgid(id_))
    except KeyError:
        return False


def _measure(name: str, unit: str, now: float, *, is_bound: bool) -> Callable[[os.stat_result], float] | None:
    if name == "-size" and unit in SIZE_UNITS:
        return lambda status: math.ceil(status.st_size / SIZE_UNITS[unit])
    if name in COUNTS:
        return lambda status: int(getattr(status, COUNTS[name]))
    if unit or name[1] not in "acm" or name[2:] not in ("time", "min"):
        return None
    field = f"st_{name[1]}time"
    if name[2:] == "time":
        return lambda status: int((now - getattr(status, field)) // 86400)
    rounded = float if is_bound else math.ceil
    return lambda status: float(rounded((now - getattr(status, field)) / 60))


def _mode_test(value: str) -> Callable[[os.stat_result], bool] | None:
    bits = _mode_bits(value.lstrip("-/+"))
    if bits is None:
        return None
    if value[0] == "-":
        return lambda status: status.st_mode & bits == bits
    if value[0] in "/+":
        return lambda status: not bits or bool(status.st_mode & bits)
    return lambda status: stat.S_IMODE(status.st_mode) == bits


def _mode_bits(mode: str) -> int | None:
    if re.fullmatch("[0-7]{1,5}", mode):
        return int(mode, 8)
    bits = 0
    for clause in mode.split(","):
        if not (parts := re.fullmatch("([ugoa]{0,4})[+=]([rwx]{0,3})", clause)):
            return None
        for who in parts[1] or "a":
            bits |= CLASSES[who] & sum(PERMISSIONS[letter] for letter in set(parts[2]))
    return bits
