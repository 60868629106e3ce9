"""Whether the changes of a branch or a stash live on elsewhere, although no ref holds its commits.

Changes are compared file by file, as the lines that they add and remove, so a squash or a new base does not hide them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from hookd.host.files import Kind
from hookd.host.repository import CannotTell, Repository
from hookd.model.paths import relative

MAX_COMMITS = 500
MAX_BASES = 3

Patch = dict[str, Counter[str]]  # by the header of each file

_LINES = ("--patch", "--unified=0", "--inter-hunk-context=0", "--no-renames", "--full-index")
_SUBMODULES = ("--submodule=short", "--ignore-submodules=dirty")
_LOG = (*_LINES, *_SUBMODULES, "--root", "--no-follow", "--format=%ncommit %H")
_MODE_CHANGES = ("new mode", "new file mode", "deleted file mode")


def is_merged(repository: Repository, tip: str, holders: Sequence[str]) -> bool:
    """Whether the `holders` have the branch's changes: commit by commit, or from some commit back as one squash."""
    try:
        walk = repository.names("log", "--topo-order", "--boundary", "--format=%m%H %P", tip, "--not", *holders, "--")
        commits = [line[1:].split() for line in walk if line[0] != "-"]
        bases = [line[1:].split()[0] for line in walk if line[0] == "-"][:MAX_BASES]
        if not commits or not bases or len(commits) > MAX_COMMITS:
            return not commits
        paths = repository.changes([bases[-1], tip])
        held = _patches_of(repository, paths, [*holders, "--not", tip]) if paths else []
        own = _log(repository, ["--no-merges", tip, "--not", *holders]) if held else {}
        for commit, *_ in commits:
            if not (own.get(commit) and _is_covered(own[commit], held)):
                return bool(held) and _is_squashed(repository, commit, holders, held)
    except CannotTell:
        return False
    return True


def _is_squashed(repository: Repository, commit: str, holders: Sequence[str], held: Sequence[Patch]) -> bool:
    """The squash may start at the last commit that is held, or at the fork from the current branch."""
    bases = repository.ask("merge-base", "--all", commit, *holders).split()[:MAX_BASES]
    head = repository.resolve("HEAD")
    if head in holders:
        bases.append(repository.merge_base(commit, head))
    for base in bases:
        patch = _diff(repository, [base, commit])
        in_steps = [_diff(repository, [base, head], repository.changes([base, commit]))] if head in holders else []
        if patch and _is_covered(patch, [*held, *in_steps]):
            return True
    return False


def is_applied(repository: Repository, stash: str, others: Sequence[str], is_changed: Callable[[str], bool]) -> bool:
    """Whether commits, `others` of the stashes, or files that the command leaves alone have all that a stash holds."""
    try:
        base = repository.resolve(f"{stash}^")
        # Its second parent has what was staged, and its third what was untracked.
        for part in filter(None, map(repository.object_id, (stash, f"{stash}^2", f"{stash}^3"))):
            is_root = repository.object_id(f"{part}^") is None
            paths = repository.files_in(part) if is_root else set(repository.changes([base, part]))
            steady = {path for path in paths if not is_changed(path)}
            paths -= _same_on_disk(repository, part, steady)
            if not paths:
                continue
            held = _patches_of(repository, paths, ["--branches", "--tags", "--remotes", "--not", base])
            held += [_diff(repository, [f"{other}^", other], paths) for other in others]
            if steady:
                held += [_diff(repository, [start], steady) for start in (base, "HEAD")]
            patch = (
                _log(repository, ["--no-walk", part], paths)[part]
                if is_root
                else _diff(repository, [base, part], paths)
            )
            if not _is_covered(patch, held):
                return False
    except CannotTell:
        return False
    return True


def _same_on_disk(repository: Repository, commit: str, paths: Iterable[str]) -> set[str]:
    files = sorted(path for path in paths if repository.host.files.kind(path) is Kind.FILE)
    if not files:
        return set()
    entries = repository.names("ls-tree", "-r", "--full-tree", commit, paths=_pathspecs(repository, files))
    ids = {name: details.split()[2] for details, _, name in (entry.partition("\t") for entry in entries)}
    on_disk = repository.ask("hash-object", "--no-filters", paths=files).split()
    checkout = repository.place.checkout
    return {file for file, id_ in zip(files, on_disk, strict=True) if ids.get(relative(file, checkout)) == id_}


def _is_covered(patch: Patch, held: Sequence[Patch]) -> bool:
    return all(any(file in other and lines <= other[file] for other in held) for file, lines in patch.items())


def _pathspecs(repository: Repository, paths: Iterable[str]) -> list[str]:
    return [f":(top,literal){relative(path, repository.place.checkout)}" for path in sorted(paths)]


def _patches_of(repository: Repository, paths: Iterable[str], walk: Sequence[str]) -> list[Patch]:
    return list(_log(repository, ["--no-merges", "--full-history", *walk], paths).values())


def _log(repository: Repository, walk: Sequence[str], paths: Iterable[str] = ()) -> dict[str, Patch]:
    """The patch of each commit. `walk` holds only hookd's own options, and ids that git gave."""
    text = repository.ask("log", *_LOG, f"--max-count={MAX_COMMITS}", *walk, paths=_pathspecs(repository, paths))
    entries = (entry.partition("\n") for entry in text.split("\ncommit ")[1:])
    return {commit: _parse(patch) for commit, _, patch in entries}


def _diff(repository: Repository, revisions: Sequence[str], paths: Iterable[str] = ()) -> Patch:
    """From one revision to another, or with only one to the disk."""
    return _parse(
        repository.ask("diff", *_LINES, *_SUBMODULES, revisions=revisions, paths=_pathspecs(repository, paths))
    )


def _parse(text: str) -> Patch:
    patch: Patch = {}
    for section in f"\n{text}".split("\ndiff --git ")[1:]:
        head, _, hunks = section.partition("\n@@")
        file, *details = head.split("\n")
        lines = patch.setdefault(file, Counter())
        lines.update(line for line in hunks.split("\n") if line.startswith(("+", "-")))
        lines.update(line for line in details if line.startswith(_MODE_CHANGES))
        if not hunks:  # The id of a binary file stands for its content.
            lines.update(line.partition("..")[2] for line in details if line.startswith("index "))
    return patch
