import json
from functools import partial

import click

from hookd.cli.here import Here
from hookd.cli.output import print_line
from hookd.config.compare import loosenings
from hookd.config.document import read_document
from hookd.config.layers import Layer
from hookd.config.plugins import plugins_beside
from hookd.config.records import load_trust, save_trust
from hookd.config.rules import approvals_needed, approved_parts
from hookd.model.errors import HookdError
from hookd.model.paths import is_within


@click.command()
@click.option("--yes", is_flag=True, help="Approve without asking.")
def trust(yes: bool) -> None:
    """Approve what waits here: plug-ins, tables that run programs or relax your rules, and a call's changes.

    The approval lasts until those parts change or the repository moves.

    \b
    Example:
      hookd trust --yes
    """
    here = Here()
    record = load_trust(here.places)
    for layer in here.profiles:
        for plugin in layer.plugins:
            if plugin.fault:
                raise HookdError(f"{here.host.show(plugin.path)}: {plugin.fault}")
        here.require_sound(layer)
    new = [layer for layer in here.profiles if approvals_needed(layer).keys() - approved_parts(layer, record.profiles)]
    governing = {layer.path for layer in here.layers}
    held = [path for path in record.held if path in governing or is_within(path, here.project)]
    if not new and not held:
        print_line("Nothing here waits for approval.")
        return
    for path in held:
        _show_change(path, record.held.pop(path), here)
    for layer in new:
        if waiting := approvals_needed(layer).keys() - approved_parts(layer, record.profiles):
            _show_approvals(layer, waiting)
            # A worktree's own version must not take the place of the main checkout's, which governs it too.
            key = layer.path if layer.trust_key in governing else layer.trust_key
            record.profiles[key] = approvals_needed(layer)
    if not yes:
        _confirm()
    save_trust(here.places, record)
    here.remember_good_versions()
    print_line("Approved.")


def _confirm() -> None:
    """A `!` command in Claude Code has no input to read an answer from."""
    try:
        is_approved = click.confirm("Approve?")
    except click.Abort:
        click.echo()
        raise HookdError("no answer came, so nothing is approved. To approve this, run `hookd trust --yes`") from None
    if not is_approved:
        raise click.Abort


def _show_change(path: str, held_text: str, here: Here) -> None:
    files = here.host.files
    read = partial(read_document, is_user=path == here.places.user_settings, plugins=plugins_beside(path, files))
    print_line(f"{path} changed during a call", bold=True)
    for way in loosenings(read(held_text.encode()), read(files.read_bytes(files.resolve(path)) or b"")):
        print_line(f"  {way}")


def _show_approvals(layer: Layer, waiting: set[str]) -> None:
    print_line(layer.path, bold=True)
    for table in layer.document.tables:
        for field, value in table.to_approve.items():
            if field in table.written or value not in (None, "", []):
                print_line(f"  {table.label} {field.replace('_', '-')} = {json.dumps(value, ensure_ascii=False)}")
    for plugin in layer.plugins:
        if plugin.name in waiting:
            print_line(f"{plugin.path} will run as you, with this content:", bold=True)
            for line in plugin.source.splitlines():
                print_line(f"  {line.decode(errors='replace').expandtabs()}")
