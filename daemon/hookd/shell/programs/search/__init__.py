"""Programs that search for files and lines. ripgrep and fd choose their files by the rules here."""

import re

from hookd.shell.invocation import Invocation
from hookd.shell.listing import Rule
from hookd.shell.options import Parsed


def glob_rule(pattern: str, *, ignore_case: bool = False) -> Rule:
    """A glob as ripgrep and fd take it: gitignore syntax with braces."""
    choices = re.sub(r"\{([^{}/]*)\}", lambda braces: f"@({braces[1].replace(',', '|')})", pattern)
    return Rule(choices, ignore_case=ignore_case)


def unrestricted(run: Invocation, options: Parsed) -> int:
    """How often `-u` is given."""
    clusters = [word for word in run.args if re.fullmatch(r"-[a-zA-Z]+", word)] if options.has("u") else []
    return max(options.has("u"), "".join(clusters).count("u"))


def ignore_names(run: Invocation, options: Parsed, folder: str, own: str) -> list[str]:
    if options.has("u", "no-ignore"):
        return []
    in_git = options.has("no-require-git") or run.shell.host.checkout_of(run.path(folder or ".") or "/")
    return [".gitignore"] * bool(in_git and not options.has("no-ignore-vcs")) + [".ignore", own]
