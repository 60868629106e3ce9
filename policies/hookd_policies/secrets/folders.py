"""The secret files that go along with a folder, and the words of a command that name files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from hookd.api import Call, Run
from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.model.file_names import THIRD_PARTY_FOLDERS
from hookd.model.paths import MAX_PATH_CHARACTERS, child, relative
from hookd_policies.secrets.kinds import holds_live_secret

# The search is bounded, so that its cost does not grow with the project.
MAX_DEPTH = 3
MAX_FOLDERS = 40
MAX_FILES_PER_FOLDER = 300

_SKIPPED_FOLDERS = THIRD_PARTY_FOLDERS | {"test", "tests", "__tests__", "spec", "fixtures", "testdata"}
_EXCLUDING = ("--exclude", "-x", "--filter", "-f")
_EXCLUDING_BY_FILE = re.compile(r"--exclude-(?:from|vcs-ignores|ignore)|--filter-from|-X$|.*:- ?\.gitignore")


def secret_files_in(folder: str, call: Call) -> Iterator[str]:
    """Those near the top of a folder, other than tests' and other people's."""
    queue = [(folder, 1)]
    for current, depth in islice(queue, MAX_FOLDERS):
        for name, kind in sorted(call.host.files.entries(current).items())[:MAX_FILES_PER_FOLDER]:
            path = child(current, name)
            if kind is Kind.FILE and holds_live_secret(path, call):
                yield path
            elif kind is Kind.FOLDER and depth < MAX_DEPTH and name not in _SKIPPED_FOLDERS:
                queue.append((path, depth + 1))


def not_excluded(paths: Iterable[str], folder: str, run: Run) -> Iterator[str]:
    """The files that an archiver or a copier takes. A list of exclusions in a file is trusted to name the secrets."""
    if any(map(_EXCLUDING_BY_FILE.match, run.arguments)):
        return
    patterns = [pattern.removeprefix("- ").removeprefix("./").strip("/") for pattern in _exclusions(run.arguments)]
    for path in paths:
        name = f"/{relative(path, run.folder if path.startswith(f'{run.folder}/') else folder)}/"
        if not any(fnmatchcase(name, f"*/{pattern}/*") for pattern in patterns):
            yield path


def paths_named(words: Iterable[str], folder: str, call: Call) -> Iterator[str]:
    for word in words:
        is_known = HOLE not in word and (HOLE not in folder or word.startswith("/"))
        if is_known and 0 < len(word) < MAX_PATH_CHARACTERS and "\n" not in word:
            yield call.host.resolve(word, folder)


def _exclusions(words: Sequence[str]) -> Iterator[str]:
    option = ""
    for word in words:
        if word.startswith("-") and not word.startswith("- "):
            option, _, value = word.partition("=")
            if value and option in _EXCLUDING:
                yield value
                option = ""
        elif option in _EXCLUDING:
            yield word
            option = option if option == "-x" else ""  # zip takes a list
