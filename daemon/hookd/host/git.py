"""Ask git a question without letting it run any program that a repository names, or change anything."""

import os
import re
import shutil
import subprocess
from copy import copy
from functools import cache

from hookd.host.budget import Budget

MAX_SECONDS = 2.0
OLDEST_VERSION = (2, 31)  # the first that has every option that hookd uses

_SWITCHED_OFF = {
    "core.fsmonitor": "",  # before 2.36, `false` would name a program
    "core.hooksPath": os.devnull,
    "core.untrackedCache": "false",
    "core.alternateRefsCommand": "true",
    "diff.autoRefreshIndex": "false",
    "diff.ignoreSubmodules": "all",
    "diff.mnemonicPrefix": "false",
    "diff.relative": "false",
    "log.showSignature": "false",
    "status.submoduleSummary": "false",
    "submodule.recurse": "false",
}
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=all")
_EXTRA_OPTIONS = {
    "status": ("--ignore-submodules=all",),
    "diff": _PLAIN_DIFF,
    "log": (*_PLAIN_DIFF, "--format="),  # a configured format can ask gpg about a signature
    "grep": ("--no-textconv", "--no-color"),
}
# These never read a working file, so no filter can run and its names need not be looked up.
_NEEDS_NO_FILTERS = frozenset(
    {"branch", "cat-file", "check-ignore", "config", "for-each-ref", "log", "ls-tree", "merge-base", "rev-parse"}
    | {"version"}
)


@cache
def git_program() -> str | None:
    """The daemon's own PATH dates from install time. Relative entries would find a project's `git`."""
    return shutil.which("git", path=os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))


def _options(settings: dict[str, str]) -> list[str]:
    """Unlike GIT_CONFIG_COUNT, which came with 2.31, `-c` holds in every version."""
    return [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]


class Git:
    """Callers pass only options that they wrote; a command's words go after `--` or `--end-of-options`."""

    def __init__(self, budget: Budget, home: str, config_home: str) -> None:
        self._budget = budget
        self._environment = {
            "HOME": home,
            "XDG_CONFIG_HOME": config_home,
            "LC_ALL": "C",
            "GIT_ALLOW_PROTOCOL": "",
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_TERMINAL_PROMPT": "0",
        }
        self._answers: dict[tuple[str, ...], str | None] = {}

    def paired(self, git_folder: str, checkout: str) -> "Git":
        """Git with a repository and a work tree that it would not find by itself."""
        twin = copy(self)
        twin._environment = self._environment | {"GIT_DIR": git_folder, "GIT_WORK_TREE": checkout}
        return twin

    def ask(self, folder: str, command: str, *arguments: str, stdin: str = "") -> str | None:
        """What git prints, or None if it fails or takes too long."""
        question = (*self._environment.values(), folder, stdin, command, *arguments)
        if question not in self._answers:
            self._answers[question] = self._run(folder, command, arguments, stdin)
        return self._answers[question]

    def names(self, folder: str, command: str, *arguments: str) -> list[str] | None:
        """The answer of a command that takes `-z`, as a list."""
        answer = self.ask(folder, command, "-z", *arguments)
        return None if answer is None else answer.split("\0")[:-1]

    def version(self) -> tuple[int, int] | None:
        """None if git cannot be run."""
        found = re.search(r"(\d+)\.(\d+)", self.ask("/", "version") or "")
        return found and (int(found[1]), int(found[2]))

    def start(self, folder: str, *arguments: str, objects: str | None = None) -> subprocess.Popen[bytes]:
        """For long input or output, of a command that reads no working file. Raises `OSError`."""
        program = git_program()
        if program is None:
            raise FileNotFoundError("git is not installed")
        return subprocess.Popen(
            [program, "--no-replace-objects", *_options(_SWITCHED_OFF), "-C", folder, *arguments],
            env=self._environment | ({"GIT_OBJECT_DIRECTORY": objects} if objects else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def _run(self, folder: str, command: str, arguments: tuple[str, ...], stdin: str) -> str | None:
        self._budget.wait()
        self._budget.check()
        program = git_program()
        filters = {} if command in _NEEDS_NO_FILTERS else self._filters_off(folder)
        if program is None or filters is None:
            return None
        settings = _options(_SWITCHED_OFF | filters)
        try:
            done = subprocess.run(
                [program, "--no-pager", *settings, "-C", folder, command, *_EXTRA_OPTIONS.get(command, ()), *arguments],
                env=self._environment,
                input=os.fsencode(stdin),
                capture_output=True,
                timeout=min(MAX_SECONDS, self._budget.remaining),
            )
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return None
        found_nothing = done.returncode == 1 and command in ("grep", "check-ignore")
        return os.fsdecode(done.stdout) if done.returncode == 0 or found_nothing else None

    def _filters_off(self, folder: str) -> dict[str, str] | None:
        keys = self.names(folder, "config", "--list", "--name-only")
        if keys is None:
            return None
        drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        if any("=" in driver for driver in drivers):
            return None  # `-c` would end the key there, and leave the filter on
        off = {"clean": "", "smudge": "", "process": "", "required": "false"}
        return {f"{driver}.{key}": value for driver in drivers for key, value in off.items()}
