"""A repository with mirrors of its own, and no daemon."""

import subprocess
from pathlib import Path

from hookd.journal.mirrors import Mirrors
from hookd.journal.states import content_id
from tests.support.installed import user_env

IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Lab"), ("EMAIL", "lab@example.invalid"))
}
COMMIT = 'commit() { echo "$1" > "$1"; git add "$1"; git commit -qm "$1"; }\n'
PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now"


def blob(word):
    """The id of the file that `commit WORD` makes."""
    return content_id(len(word) + 1, [f"{word}\n".encode()])


class Mirrored:
    def __init__(self, home, store=None):
        self.home = Path(home)
        self.project = self.home / "project"
        self.git = f"{self.project}/.git"
        self.store = str(store or self.home / "store")
        self.project.mkdir()
        self.restart()

    def restart(self):
        self.mirrors = Mirrors(self.store)

    def bash(self, script):
        env = user_env(self.home) | IDENTITY
        done = subprocess.run(["bash", "-ec", COMMIT + script], cwd=self.home / "project", env=env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def after(self, script, git_folder=None):
        """Run it, and then do what the journal does after a call. Returns the mirror's name."""
        self.bash(script)
        name = self.mirrors.name_of(git_folder or self.git)
        self.mirrors.update(git_folder or self.git)
        return name

    def holds(self, word):
        """As another process would find."""
        reader, id_ = Mirrors(self.store), blob(word)
        is_held = bool(reader.holding([id_]))
        assert list(reader.read([id_])) == [(id_, f"{word}\n".encode())] * is_held
        return is_held

    def delete_and_restore(self, name):
        self.bash("rm -rf .git")
        assert self.mirrors.name_of(self.git) is None
        return Mirrors(self.store).restore(name, self.git)
