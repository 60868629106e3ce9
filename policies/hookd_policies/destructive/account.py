"""What sets up the user's account: the shell's startup files, the keys that may log in, and the crontab."""

import re
from collections.abc import Iterator

from hookd.api import Action, Call, Decision, FileEffect, Finding, Run, Unknown
from hookd.model.effects import WRITES, Cause
from hookd.shell.options import Options

STARTUP_FILE = re.compile(
    r"\.(?:profile|bashrc|bash_(?:profile|login|aliases)|z(?:shrc|shenv|profile|login)|kshrc|t?cshrc)"
    r"|\.config/(?:fish/config\.fish|zsh/\.z(?:shrc|shenv|profile)|nushell/(?:config|env)\.nu)"
)
SYSTEM_STARTUP_FILE = re.compile(
    r"(?:/private)?/etc/(?:profile|environment|(?:bash\.)?bashrc|(?:zsh/)?z(?:shrc|shenv|profile))"
)
CRONTAB_FILE = re.compile(r"/etc/crontab|/var/spool/cron/(?:crontabs/)?[^/]+")
AUTHORIZED_KEYS = ("/.ssh/authorized_keys", "/.ssh/authorized_keys2")
CRONTAB = Options("u= other,l,e,r,T,V,n,h,help,version")

KEEP_JOBS = "Keep the other jobs: `(crontab -l; echo JOB) | crontab -`."


def replaced_startup_files(call: Call) -> Iterator[Finding]:
    home = f"{call.host.places.home}/"
    for change in filter(_replaces, call.changes):
        for path in filter(None, (change.alias, change.path)):
            is_own = path.startswith(home) and STARTUP_FILE.fullmatch(path, len(home))
            if (is_own or SYSTEM_STARTUP_FILE.fullmatch(path)) and not _builds_on_old_text(change, call):
                problem = f"`{change.program}` would replace the shell's startup file {call.show(path)}"
                yield Finding(path, problem, "Append to it, or edit only the lines that you mean.", Decision.ASK)
                break


def changed_authorized_keys(call: Call) -> Iterator[Finding]:
    effects: list[FileEffect | Unknown] = [*call.changes, *call.unknowns]
    for effect in effects:
        if effect.action not in WRITES or effect.program_name == "touch":
            continue
        path = effect.path if isinstance(effect, FileEffect) else None
        names = [effect.path, effect.alias] if isinstance(effect, FileEffect) else [effect.target]
        if any(name and name.endswith(AUTHORIZED_KEYS) and not _is_scratch(name, call) for name in names):
            problem = f"`{effect.program}` would change authorized_keys, which says who can log in"
            yield Finding(path, problem, "Show the user the key, and let them add it.", Decision.ASK)


def replaced_crontabs(call: Call) -> Iterator[Finding]:
    for run in call.runs:
        if run.program_name == "crontab" and _drops_jobs(run, call):
            problem = f"`{call.quote(run.source)}` would replace all of the user's scheduled jobs"
            yield Finding(None, problem, KEEP_JOBS, Decision.ASK)
    for change in filter(_replaces, call.changes):
        if CRONTAB_FILE.fullmatch(change.path) and not _builds_on_old_text(change, call):
            problem = f"`{change.program}` would replace all scheduled jobs in {change.path}"
            yield Finding(change.path, problem, "Append to it instead.", Decision.ASK)


def _replaces(change: FileEffect) -> bool:
    """A new file counts too: a new .bash_profile, for one, switches .profile off."""
    is_whole = change.action in (Action.OVERWRITE, Action.CREATE) and not change.by_append
    return is_whole and change.program_name != "touch"


def _builds_on_old_text(change: FileEffect, call: Call) -> bool:
    """Whether the agent has read the file that it writes, or the command filters or copies it first."""
    if change.cause is Cause.TOOL:
        return change.action is Action.CREATE or call.has_read(change.path)
    return any(look.path == change.path and not look.shown and look.step.id < change.step.id for look in call.looks)


def _is_scratch(path: str, call: Call) -> bool:
    is_the_users = path.startswith(f"{call.host.places.home}/.ssh/")
    return not is_the_users and (call.zones.is_disposable(path) or call.zones.is_in_project(path))


def _drops_jobs(run: Run, call: Call) -> bool:
    """Whether it installs a table that does not come from `crontab -l`."""
    options = CRONTAB.parse(run.arguments[1:])
    if options.has("other"):
        return False
    return not any(
        other.program_name == "crontab" and "-l" in other.arguments and not other.shown for other in call.runs
    )
