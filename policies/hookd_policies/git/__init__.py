"""Keep commits and pushes off protected branches, and keep git's hooks running.

    [git]
    protected-branches = ["main", "release/*"]
    keep-hooks = true

- `protected-branches`: names or globs, in which `*` also matches `/`. On such a branch it stops a commit, amend,
  merge, cherry-pick, revert, `am` or rebase. Catching up with the same branch of a remote passes, as in `git pull`.
  It also stops any push that would change or delete one, going by the refspecs, `--all`, `--mirror`, `push.default`
  and the upstream. It follows `-C`, aliases and a switch earlier in the command, so
  `git switch -c topic && git commit` passes. Where the branch is not known before the call, it asks.
- `keep-hooks`: stops `--no-verify`, `git commit -n`, a change of `core.hooksPath`, and `HUSKY=0`,
  `HUSKY_SKIP_HOOKS=1`, `LEFTHOOK=0`, `LEFTHOOK_EXCLUDE` or `SKIP` on a git command that runs hooks.
  `HUSKY=0 npm ci` passes, and so does a script that points `core.hooksPath` at a folder of the project.
  Default: false.

The table governs each repository below its profile, and their worktrees. `exclude` leaves out a nested one.
"""

from collections.abc import Iterator

from hookd.api import HOLE, Call, Finding, Settings, policy
from hookd.config.schema import Safeguard
from hookd.model.effects import GitPlace
from hookd_policies.git.branches import protected_branches
from hookd_policies.git.hooks import skipped_hooks


class GitSettings(Settings, frozen=True, kw_only=True):
    protected_branches: tuple[str, ...] = ()
    keep_hooks: Safeguard = False

    def __post_init__(self) -> None:
        for name in self.protected_branches:
            if not name or name.startswith(("refs/", "!")) or set(name) & set(" ,|:^~"):
                raise ValueError(f"`protected-branches` holds `{name}`: give one name or glob an entry, such as `main`")

    def summary(self) -> str | None:
        demands = [f"no commit on or push to {', '.join(self.protected_branches)}"] if self.protected_branches else []
        if self.keep_hooks:
            demands.append("never skip git's hooks")
        return "; ".join(demands) or None


@policy("git")
def git(call: Call, settings: GitSettings) -> Iterator[Finding]:
    for run in call.runs:
        if run.git and _governs(call, run.git.place):
            call.host.budget.check()
            if settings.protected_branches:
                yield from protected_branches(call, run, run.git, settings.protected_branches)
            if settings.keep_hooks:
                yield from skipped_hooks(call, run, run.git)


def _governs(call: Call, place: GitPlace | None) -> bool:
    host = call.host
    if place is None or place.checkout == HOLE:
        return call.applies_here
    if call.excludes(place.checkout):
        return False
    main, own = host.main_checkout(place.checkout), host.checkout_of(host.cwd)
    is_own_repository = own is not None and host.main_checkout(own) == main
    return (is_own_repository and call.applies_here) or call.covers(place.folder, is_folder=True)
