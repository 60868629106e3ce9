"""Refuse requests to listed hosts, and say which route to take.

    [[fetch.entries]]
    hosts = ["x.com", "twitter.com"]
    reason = "It answers HTTP 402. Use the x-research skill."

Stops WebFetch, `curl` and `wget` for a listed host or a subdomain of it, however the URL spells it: `api.x.com`,
`https://user@X.com.:443/$page`. `dropbox.com`, `x.com.example.org` and `example.org/?u=x.com` pass.

Each of `entries` (none) has `hosts`, which are bare names or addresses, and a `reason` (the table's) that names the
route to use instead.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from hookd.api import HOLE, Call, Fetch, Finding, policy
from hookd.api import Settings as CommonSettings
from hookd.model.hosts import host_of, plain_host
from hookd.model.text import shorten


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    hosts: tuple[str, ...]
    reason: str = ""

    def __post_init__(self) -> None:
        for host in self.hosts:
            if not re.fullmatch(r"[\w-]+(\.[\w-]+)*|[\da-f]*(:[\da-f]*){2,}", plain_host(host)):
                raise ValueError(f'"{host}" is not a bare host such as "x.com", which covers its subdomains too')

    def lists(self, host: str) -> bool:
        return any(f".{host}".endswith(f".{plain_host(listed)}") for listed in self.hosts)


class Settings(CommonSettings, frozen=True):
    entries: tuple[Entry, ...] = ()

    def summary(self) -> str:
        return "not from " + ", ".join(host for entry in self.entries for host in entry.hosts)


@policy("fetch")
def fetch(call: Call, settings: Settings) -> Iterator[Finding]:
    for effect in call.effects:
        if type(effect) is Fetch and call.applies_here:
            for host in {host_of(effect.url), host_of(effect.url, as_browser=not call.is_shell)}:
                call.host.budget.check()
                yield from _refusal(effect.program, host, settings)


def _refusal(program: str, host: str, settings: Settings) -> Iterator[Finding]:
    known = host.rstrip(HOLE)  # what follows in `https://x.com$path` is most likely a path
    if entry := next((entry for entry in settings.entries if entry.lists(known)), None):
        verb = "would" if known == host else "may"
        problem = f"`{shorten(program, 40)}` {verb} contact {shorten(known, 80)}, which is off limits here"
        remedy = "" if entry.reason or settings.reason else "Use another source, or ask the user."
        yield Finding(None, problem, remedy, certain=known == host, reason=entry.reason)
