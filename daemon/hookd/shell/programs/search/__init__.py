"""Programs that search for files and lines. ripgrep and fd choose their files by the rules here."""

import re

from hookd.shell.invocation import Invocation
from hookd.shell.listing import Rule
from hookd.shell.options import Parsed


def glob_rule(pattern: str, *, ignore_case: bool = False) -> Rule:
    """A glob as ripgrep and fd take it: gitignore syntax with braces."""
    choices = re.sub(r"\{([^{}/]*)\}", lambda braces: f"@({braces[1].replace(',', '|')})", pattern)
    return Rule(choices, ignore_case=ignore_case)


def ignore_names(run: Invocation, options: Parsed, folder: str, own: str) -> list[str]:
    """The ignore files that apply, of which `own` is the program's."""
    if options.has("u", "no-ignore"):
        return []
    in_git = options.has("no-require-git") or run.shell.host.checkout_of(run.path(folder or ".") or "/")
    heeds_git = in_git and not options.has("no-ignore-vcs")
    return [".gitignore", ".ignore", own] if heeds_git else [".ignore", own]
