"""Keys and credentials that a container or another machine would print. Only a file's name can tell."""

from collections.abc import Iterator

from hookd.analysis.secret_files import Secret, secret_kind
from hookd.api import Action, Call, Decision, Finding
from hookd.model.text import shorten


def remote_prints(call: Call, *, read_env: bool) -> Iterator[Finding]:
    for read in call.remote_effects:
        secret = read.shown and read.action is not Action.LIST and secret_kind(read.path, lambda: b"")
        if secret and not (secret is Secret.SETTINGS and read_env) and call.applies_here:
            problem = f"`{call.quote(read.source)}` would print {secret} from {shorten(read.machine, 80)}"
            yield Finding(None, problem, "Let the program that needs it read it there.", Decision.ASK)
