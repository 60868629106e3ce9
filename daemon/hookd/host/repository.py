"""The questions that hookd asks about one repository. Paths in the answers are absolute."""

from collections.abc import Iterable, Sequence

from hookd.host import Host
from hookd.model.effects import HOLE, Action, GitPlace
from hookd.model.paths import child

BRANCHES = "refs/heads/"
USUAL_DEFAULT_BRANCHES = ("main", "master")


class CannotTell(Exception):
    """Git failed or took too long, or the question holds text that is not known."""


class Repository:
    def __init__(self, host: Host, place: GitPlace) -> None:
        self.host = host
        self.place = place
        self._git = host.git.paired(place.git_folder, place.checkout) if place.git_folder else host.git

    @classmethod
    def at(cls, host: Host, checkout: str) -> "Repository":
        return cls(host, GitPlace(checkout, checkout))

    @property
    def is_new(self) -> bool:
        """Whether the command itself makes it. Git, asked now, would answer for a repository further up."""
        files, git_folder, checkout = self.host.files, self.place.git_folder, self.place.checkout
        if git_folder:
            return HOLE not in git_folder and not files.exists(git_folder)
        return HOLE not in checkout and not files.is_checkout(checkout)

    def ask(self, command: str, *options: str, revisions: Sequence[str] = (), paths: Sequence[str] = ()) -> str:
        """A command's own words may only be `revisions` and `paths`, which git cannot take for options."""
        words = ["--end-of-options", *revisions] if revisions else []
        words += ["--", *paths] if paths else []
        is_unknown = any(HOLE in word for word in (self.place.folder, *words))
        if is_unknown or self.is_new or any(revision.startswith("-") for revision in revisions):
            raise CannotTell
        answer = self._git.ask(self.place.folder, command, *options, *words)
        if answer is None:
            raise CannotTell
        self.host.budget.before_processing(len(answer))
        return answer

    def names(self, command: str, *options: str, revisions: Sequence[str] = (), paths: Sequence[str] = ()) -> list[str]:
        return self.ask(command, "-z", *options, revisions=revisions, paths=paths).split("\0")[:-1]

    def absolute(self, names: Iterable[str]) -> list[str]:
        return [child(self.place.checkout, name.rstrip("/")) for name in names]

    def files(self, pathspecs: Sequence[str], *options: str) -> list[str]:
        """What `ls-files` lists. With no pathspecs, that is for the whole checkout."""
        return self.absolute(self.names("ls-files", "--full-name", *options, paths=pathspecs or [":/"]))

    def settings(self) -> dict[str, str]:
        return dict(self.all_settings())

    def all_settings(self) -> list[tuple[str, str]]:
        """In order, with each value of a key that has several."""
        return [entry.partition("\n")[::2] for entry in self.names("config", "--list")]

    def refs(self) -> dict[str, str]:
        """The object of each ref, or for a symbolic one the ref that it points to."""
        lines = self.ask("for-each-ref", "--format=%(refname) %(objectname) %(symref)").split("\n")[:-1]
        return {line.partition(" ")[0]: line.rstrip(" ").rpartition(" ")[2] for line in lines}

    def object_id(self, revision: str) -> str | None:
        """As for `checkout`, a branch that only one remote has needs no prefix."""
        try:
            return self.ask("rev-parse", "--verify", "--quiet", revisions=[revision]).strip()
        except CannotTell:
            remote = [id_ for ref, id_ in self.refs().items() if ref.split("/", 3)[1::2] == ["remotes", revision]]
            return remote[0] if len(remote) == 1 else None

    def resolve(self, revision: str) -> str:
        if found := self.object_id(revision):
            return found
        raise CannotTell

    def branch(self) -> str | None:
        """The one that is checked out."""
        return self.ask("branch", "--show-current").strip() or None

    def merge_base(self, one: str, other: str) -> str:
        return self.ask("merge-base", revisions=[one, other]).strip()

    def files_in(self, revision: str) -> set[str]:
        return set(self.absolute(self.names("ls-tree", "-r", "--name-only", "--full-tree", paths=[revision])))

    def reflog(self, ref: str) -> list[tuple[str, str]]:
        """Each commit with what led to it, newest first."""
        entries = self.names("log", "--walk-reflogs", "--format=%H %gs", revisions=[ref])
        return [entry.partition(" ")[::2] for entry in entries]

    def changes(self, revisions: Sequence[str], pathspecs: Sequence[str] = ()) -> dict[str, Action]:
        """What happens to each file on the way from one revision to another. With fewer, it starts from the disk."""
        letters = self.differences(revisions, pathspecs, "--no-renames", *(["-R"] if len(revisions) < 2 else []))
        actions = (Action.DELETE if letter == "D" else Action.OVERWRITE for letter in letters.values())
        return dict(zip(self.absolute(letters), actions, strict=True))

    def differences(self, revisions: Sequence[str], pathspecs: Sequence[str] = (), *options: str) -> dict[str, str]:
        """The status letter of each file in a diff, by its name from the top of the checkout."""
        # Git may not refresh the index, so `--raw` lists files that were only touched. `--numstat` reads them.
        fields = iter(self.names("diff", "--raw", "--numstat", *options, revisions=revisions, paths=pathspecs))
        letters, differing = {}, []
        for field in fields:
            if field.startswith(":"):
                letter, name = field.rpartition(" ")[2][0], next(fields)
                letters[next(fields) if letter in "RC" else name] = letter
            elif name := field.split("\t", 2)[2]:
                differing.append(name)
            else:  # the two names of a rename or a copy follow
                next(fields)
                differing.append(next(fields))
        return {name: letters[name] for name in differing}


def default_branches_in(refs: dict[str, str], remote: str) -> tuple[str, ...]:
    """The name of a remote's default branch, or the usual names where git knows none."""
    prefix = f"refs/remotes/{remote}/"
    target = refs.get(f"{prefix}HEAD", "")
    return (target.removeprefix(prefix),) if target.startswith(prefix) else USUAL_DEFAULT_BRANCHES
