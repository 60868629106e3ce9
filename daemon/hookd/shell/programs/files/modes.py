"""Programs that change a file's permissions, owner or attributes."""

import re

from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program, takes

CHMOD = Options("R,recursive reference= h,no-dereference")

_MODE_WITH_A_DASH = re.compile(r"-[rwxXstugoa0-7][rwxXstugoa0-7,+=-]*")


@program("chmod", silent=True)
def chmod(run: Invocation) -> None:
    arguments = [word for word in run.args if not _MODE_WITH_A_DASH.fullmatch(word)]
    options = CHMOD.parse(arguments)
    has_mode = len(arguments) < len(run.args) or options.has("reference", "N")
    if not options.has("help", "version"):
        _change(run, options, options.operands[0 if has_mode else 1 :])


@program("chown", "chgrp", "chflags", silent=True)
@takes("R,recursive reference= from= h,no-dereference")
def chown(run: Invocation, options: Parsed) -> None:
    _change(run, options, options.operands[0 if options.has("reference") else 1 :])


@program("chattr", silent=True)
@takes("v= p=")
def chattr(run: Invocation, options: Parsed) -> None:
    _change(run, options, [word for word in options.operands if not word.startswith(("+", "="))])


@program("setfacl", silent=True)
@takes("R,recursive m,modify= x,remove= M,modify-file= X,remove-file= set= set-file= restore= test")
def setfacl(run: Invocation, options: Parsed) -> None:
    if options.has("test"):
        return
    if options.has("restore"):
        run.unknown("the files that it changes are named in another file")
    _change(run, options, options.operands)


@program("setfattr", silent=True)
@takes("n,name= v,value= x,remove= h,no-dereference")
def setfattr(run: Invocation, options: Parsed) -> None:
    _change(run, options, options.operands)


@program("xattr")
@takes("R,r")
def xattr(run: Invocation, options: Parsed) -> None:
    for action, words_before_files in (("w", 2), ("d", 1), ("c", 0)):
        if options.has(action):
            _change(run, options, options.operands[words_before_files:])


def _change(run: Invocation, options: Parsed, files: list[str]) -> None:
    for file in files:
        run.change_mode(file, recursive=options.has("R"), follow=not options.has("h"))
