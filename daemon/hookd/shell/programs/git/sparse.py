"""`git sparse-checkout`, which takes the files that its rules leave out away from the checkout."""

import os
from collections.abc import Callable
from itertools import accumulate

from hookd.host.repository import CannotTell
from hookd.model.effects import HOLE, Action, Bookkeeping, TreeOperation
from hookd.model.paths import child, relative
from hookd.shell.listing import Rule, last_match
from hookd.shell.options import Options, Parsed
from hookd.shell.programs.files import listed_in
from hookd.shell.programs.git.command import GitCommand, subcommand
from hookd.shell.programs.git.rewriting import apply_changes, change_tree

SPARSE_CHECKOUT = Options("cone no-cone stdin")

_TOP_FILES = ("/*", "!/*/")
_UNTRACKED = ("--full-name", "--others", "--exclude-standard")

# For a file that is left out, the most that goes with it: itself, or a folder with the ignored files in it.
Outermost = Callable[[str], str | None]


@subcommand("sparse-checkout")
def sparse_checkout(git: GitCommand) -> None:
    options = SPARSE_CHECKOUT.parse(git.args)
    verb, *words = options.operands or ["list"]
    if verb in ("list", "check-rules") or git.place is None:
        return
    if verb in ("set", "init") and git.place.checkout != HOLE and not git.repository.is_new:
        try:
            left_out = _left_out(git, verb, listed_in(git.run, "-") if options.has("stdin") else words, options)
        except CannotTell:
            git.run.change_below(git.place.checkout, Action.DELETE)
        else:
            apply_changes(git, dict.fromkeys(left_out, Action.DELETE), [])
    change_tree(git, TreeOperation.OTHER)  # other files may come back
    git.note(Bookkeeping.REWRITE)


def _left_out(git: GitCommand, verb: str, words: list[str], options: Parsed) -> list[str]:
    """The files and whole folders that go. A file with unsaved changes stays."""
    if HOLE in "".join(words):
        raise CannotTell
    repository, top = git.repository, git.repository.place.checkout
    settings = repository.settings()
    is_sparse = settings.get("core.sparsecheckout") == "true"
    if verb == "init" and is_sparse:
        return []
    was_cone = not is_sparse or settings.get("core.sparsecheckoutcone") == "true"
    is_cone = options.has("cone") or (was_cone and not options.has("no-cone"))
    outermost = _by_cone(git, words) if is_cone else _by_patterns(words or list(_TOP_FILES))

    unsaved = {*repository.differences([]), *repository.names("ls-files", *_UNTRACKED, paths=[":/"])}
    occupied = {outermost(name) for name in unsaved}
    gone = set()
    for name in repository.names("ls-files", "--full-name", paths=[":/"]):
        git.run.shell.budget.check()
        if (part := outermost(name)) and name not in unsaved:
            gone.add(child(top, name if part in occupied else part))
    return sorted(filter(git.run.files.exists, gone))


def _by_cone(git: GitCommand, words: list[str]) -> Outermost:
    """A cone has its folders whole, and the files beside them and beside each folder above them."""
    place = git.repository.place
    chosen = {os.path.normpath(os.path.join(relative(place.folder, place.checkout), word)).strip("/") for word in words}
    above = {folder for name in chosen for folder in _folders_of(name)}

    def outermost(name: str) -> str | None:
        first = next((folder for folder in _folders_of(name) if folder in chosen or folder not in above), None)
        return None if first in chosen else first

    return outermost


def _by_patterns(lines: list[str]) -> Outermost:
    """The rule about a file decides, or else the one about the nearest folder above it."""
    rules = [Rule(line) for line in lines if line]

    def outermost(name: str) -> str | None:
        for path in reversed([*_folders_of(name), name]):
            if rule := last_match(rules, path, is_folder=path != name):
                return name if rule.is_negated else None
        return name

    return outermost


def _folders_of(name: str) -> list[str]:
    """From the top down."""
    return list(accumulate(name.split("/")[:-1], "{}/{}".format))
