"""The options of the subcommands that run hooks, as far as they decide what is recorded and what is checked."""

from hookd.model.effects import GitCall
from hookd.shell.options import Options, Parsed
from hookd.shell.programs.git.history import MERGE, PICK, PUSH, REBASE
from hookd.shell.programs.git.working import COMMIT

_VERIFYING = "no-verify verify no-verbose"
_OPTIONS = {
    "commit": COMMIT.extended(f"{_VERIFYING} no-verify,n amend"),
    "merge": MERGE.extended(f"{_VERIFYING} no-ff"),
    "pull": MERGE.extended(f"{_VERIFYING} no-ff dry-run other,depth,deepen,upload-pack,o,server-option="),
    "push": PUSH.extended(_VERIFYING),
    "rebase": REBASE.extended(f"{_VERIFYING} i,interactive"),
    "am": Options(f"{_VERIFYING} no-verify,n abort quit show-current-patch=? S,gpg-sign=?"),
    "cherry-pick": PICK.extended("no-commit,n"),
    "revert": PICK.extended("no-commit,n"),
}
_IDLE = ("dry-run", "short", "porcelain", "abort", "quit", "edit-todo", "show-current-patch")


def options_of(git: GitCall) -> Parsed | None:
    """None where the subcommand records and sends nothing, as in a dry run."""
    if git.name not in _OPTIONS:
        return None
    options = _OPTIONS[git.name].parse(git.args)
    is_idle = options.has("n") if git.name == "push" else options.has(*_IDLE)
    return None if is_idle else options
