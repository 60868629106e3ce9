"""Every check, in the order of the report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from hookd import clients
from hookd.analysis.redaction.text import redact
from hookd.clients.checks import REINSTALL, Checks, Result, Status, fail, note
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
    checks = {
        "hooks": _of_clients(setup, lambda checks: checks.hooks()),
        "install": _with_client_options(check_install(setup), setup.names, setup),
        "settings": _of_clients(setup, lambda checks: checks.settings()),
        "client": chain(_of_clients(setup, lambda checks: checks.program()), _unguarded_clients(setup)),
        "git": check_git(setup.host),
        "units": check_units(setup),
        "probes": _of_clients(setup, lambda checks: checks.probes()),
        "daemon": check_daemon(setup),
        "profile": check_profiles(layers, plan, setup.host),
        "ledger": check_ledger(setup.host),
        "journal": check_journal(layers, setup.host),
        "protection": check_protection(layers, setup),
        "other hooks": _of_clients(setup, lambda checks: checks.other_hooks()),
    }
    for name, results in checks.items():
        for result in _with_errors_as_failures(results):
            yield Row(name, result.status, printable(redact(result.message)), printable(redact(result.fix)) or None)


def _of_clients(setup: Setup, check: Callable[[Checks], Iterable[Result]]) -> Iterator[Result]:
    for client, checks in setup.client_checks.items():
        for result in _with_client_options(_with_errors_as_failures(check(checks)), [client.name], setup):
            needs_name = len(setup.client_checks) > 1 and not result.message.startswith(client.title)
            yield replace(result, message=f"{client.title}: {result.message}") if needs_name else result


def _with_client_options(results: Iterable[Result], names: Sequence[str], setup: Setup) -> Iterator[Result]:
    """Where a fix is to install, name the clients that a plain `hookd install` would leave out."""
    for result in results:
        if REINSTALL in result.fix and not {*names} <= {*setup.registrations.chosen((), None)}:
            command = " ".join(["hookd install", *(f"--client {name}" for name in names)])
            yield replace(result, fix=result.fix.replace(REINSTALL, f"Run `{command}`."))
        else:
            yield result


def _unguarded_clients(setup: Setup) -> Iterator[Result]:
    for client in map(clients.client, setup.registrations.on_this_machine()):
        if not setup.names and client not in setup.client_checks and not setup.settings_file:
            fix = f"Run `hookd install --client {client.name}`."
            yield note(f"{client.title} is on this machine, and is not guarded", fix)


def _with_errors_as_failures(results: Iterable[Result]) -> Iterator[Result]:
    """Turn a check's error into a failure, so that the other checks still run."""
    try:
        yield from results
    except (HookdError, OSError) as error:
        yield fail(f"this could not be checked: {error}", "Mend that, and run `hookd doctor` again.")
