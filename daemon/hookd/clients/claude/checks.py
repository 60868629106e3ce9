"""The checks of Claude Code, as `hookd doctor` asks for them."""

from collections.abc import Iterator
from dataclasses import dataclass

from hookd.clients.checks import Checks, Result
from hookd.clients.claude.doctor.probes import check_probes
from hookd.clients.claude.doctor.program import check_client
from hookd.clients.claude.doctor.registration import check_hooks
from hookd.clients.claude.doctor.search_tool import check_search_tool
from hookd.clients.claude.doctor.settings import check_other_hooks, check_settings
from hookd.clients.claude.doctor.setup import Setup
from hookd.host import Host


@dataclass(frozen=True)
class ClaudeChecks:
    setup: Setup

    def hooks(self) -> Iterator[Result]:
        return check_hooks(self.setup)

    def settings(self) -> Iterator[Result]:
        return check_settings(self.setup)

    def program(self) -> Iterator[Result]:
        return check_client(self.setup)

    def probes(self) -> Iterator[Result]:
        return check_probes(self.setup)

    def other_hooks(self) -> Iterator[Result]:
        return check_other_hooks(self.setup)

    def search_tool(self) -> Iterator[Result]:
        return check_search_tool(self.setup)


def checks_for(host: Host, settings_file: str | None) -> Checks:
    return ClaudeChecks(Setup(host, settings_file))
