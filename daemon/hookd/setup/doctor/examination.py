"""Every check, in the order of the report."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from hookd.analysis.redaction.text import redact
from hookd.clients.checks import Result, Status, fail
from hookd.config.layers import Layer
from hookd.config.rules import Plan
from hookd.model.errors import HookdError
from hookd.model.text import printable
from hookd.setup.doctor.daemon import check_daemon, check_units
from hookd.setup.doctor.git import check_git
from hookd.setup.doctor.install import check_install
from hookd.setup.doctor.journal import check_journal
from hookd.setup.doctor.profiles import check_ledger, check_profiles
from hookd.setup.doctor.protection import check_protection
from hookd.setup.doctor.setup import Setup


class Row(Struct, frozen=True):
    check: str
    status: Status
    message: str
    fix: str | None


def examine(setup: Setup, layers: tuple[Layer, ...], plan: Plan) -> Iterator[Row]:
    client = setup.client_checks
    checks = {
        "hooks": client.hooks(),
        "install": check_install(setup),
        "settings": client.settings(),
        "client": client.program(),
        "git": check_git(setup.host),
        "units": check_units(setup),
        "probes": client.probes(),
        "daemon": check_daemon(setup),
        "profile": check_profiles(layers, plan, setup.host),
        "ledger": check_ledger(setup.host),
        "journal": check_journal(layers, setup.host),
        "protection": check_protection(layers, setup),
        "other hooks": client.other_hooks(),
    }
    for name, results in checks.items():
        for result in _with_errors_as_failures(results):
            yield Row(name, result.status, printable(redact(result.message)), printable(redact(result.fix)) or None)


def _with_errors_as_failures(results: Iterable[Result]) -> Iterator[Result]:
    """Turn a check's error into a failure, so that the other checks still run."""
    try:
        yield from results
    except (HookdError, OSError) as error:
        yield fail(f"this could not be checked: {error}", "Mend that, and run `hookd doctor` again.")
