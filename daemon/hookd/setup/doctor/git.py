"""The git that hookd asks what a call would lose."""

from collections.abc import Iterator

from hookd.clients.checks import Result, fail, ok
from hookd.host import Host
from hookd.host.git import OLDEST_VERSION


def check_git(host: Host) -> Iterator[Result]:
    version, needed = host.git.version(), "{}.{}".format(*OLDEST_VERSION)
    if version and version >= OLDEST_VERSION:
        yield ok("git {}.{}".format(*version))
    else:
        problem = "git {}.{} is too old".format(*version) if version else "git cannot be run"
        fix = f"Install git {needed} or later, and run `hookd install`."
        yield fail(f"{problem}, so hookd cannot always tell what is saved, and asks more often", fix)
