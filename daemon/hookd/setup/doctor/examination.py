"""Every check, in the order of the report."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from hookd.analysis.redaction.text import redact
from hookd.config.layers import Layer
from hookd.config.rules import Plan
from hookd.model.errors import HookdError
from hookd.model.text import printable
from hookd.setup.doctor.check import Result, Status, fail
from hookd.setup.doctor.client_program import check_client
from hookd.setup.doctor.client_settings import check_other_hooks, check_settings
from hookd.setup.doctor.daemon import check_daemon, check_units
from hookd.setup.doctor.git import check_git
from hookd.setup.doctor.probes import check_probes
from hookd.setup.doctor.profiles import check_ledger, check_profiles
from hookd.setup.doctor.protection import check_protection
from hookd.setup.doctor.registration import check_hooks, check_install
from hookd.setup.doctor.setup import Setup


class Row(Struct, frozen=True):
    check: str
    status: Status
    message: str
    fix: str | None


def examine(setup: Setup, layers: tuple[Layer, ...], plan: Plan) -> Iterator[Row]:
    checks = {
        "hooks": check_hooks(setup),
        "install": check_install(setup),
        "settings": check_settings(setup),
        "client": check_client(setup),
        "git": check_git(setup.host),
        "units": check_units(setup),
        "probes": check_probes(setup),
        "daemon": check_daemon(setup),
        "profile": check_profiles(layers, plan, setup.host),
        "ledger": check_ledger(setup.host),
        "protection": check_protection(layers, setup),
        "other hooks": check_other_hooks(setup),
    }
    for name, results in checks.items():
        for result in _despite_errors(results):
            yield Row(name, result.status, printable(redact(result.message)), printable(redact(result.fix)) or None)


def _despite_errors(results: Iterable[Result]) -> Iterator[Result]:
    """A check that cannot finish fails, and the others still run."""
    try:
        yield from results
    except (HookdError, OSError) as error:
        yield fail(f"this could not be checked: {error}", "Mend that, and run `hookd doctor` again.")
