import asyncio
import json
import math
import os
import shlex
import sys
from functools import cache
from typing import Any

import click
import msgspec
from msgspec.structs import replace

from hookd import clients
from hookd.analysis.redaction import Shape, shape_of_call
from hookd.analysis.redaction.text import redact
from hookd.cli.output import json_option, print_json, print_line, print_table
from hookd.config.layers import Layers
from hookd.engine.verdict import Verdict
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.model.client import BadEvent
from hookd.model.effects import Discard, Effect, Fetch, FileEffect, GitStep, RemoteEffect, Run, TreeChange, Unknown
from hookd.model.errors import HookdError
from hookd.model.findings import strictest
from hookd.model.places import Places
from hookd.model.text import shorten
from hookd.pipeline.pipeline import Pipeline
from hookd.pipeline.runner import InlineRunner
from hookd.store.sessions import Sessions, peek

UNLISTED_FIELDS = ("content", "input", "replacements", "diff", "step", "cause", "program_name", "spelled_out", "git")
MAX_LISTED = 60


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="[COMMAND]", nargs=-1)
@click.option(
    "--client",
    "name",
    type=click.Choice(clients.NAMES),
    default=clients.DEFAULT,
    show_default=True,
    help="The agent that makes the call, or sent the event.",
)
@json_option
def explain(words: tuple[str, ...], name: str, as_json: bool) -> None:
    """Show what a shell COMMAND would do here, and what hookd would answer. Nothing is run or recorded.

    Without COMMAND, a hook event is read from standard input.

    \b
    Example:
      hookd explain "find . -name '*.txt' -exec sed -i s/a/b/ {} +"
    """
    if len(words) > 1:
        raise click.UsageError(f"Put the command in quotes: hookd explain {shlex.quote(shlex.join(words))}")
    command = words[0] if words else None
    if command is None and sys.stdin.isatty():
        raise click.UsageError("Give a command, or a hook event on standard input.")
    client = clients.client(name)
    try:
        event = (
            client.decode(sys.stdin.buffer.read()) if command is None else client.command_event(command, os.getcwd())
        )
    except BadEvent as error:
        raise HookdError(str(error)) from None
    places = Places.from_environment()
    pipeline = Pipeline(places, InlineRunner(Layers(places)), Sessions(peek(places.database, event.session)))
    verdict = _masked(asyncio.run(pipeline.handle(client, event, dict(os.environ))), shape_of_call(event))
    reply = client.encode(event, verdict.reply).decode()
    if as_json:
        print_json(_report(verdict, reply))
    else:
        _print_verdict(verdict, reply, Host(client, places, os.environ, event.cwd, Budget(math.inf)))


def _masked(verdict: Verdict, shape: Shape) -> Verdict:
    """What `explain` prints gets pasted into bug reports, so it shows no more than the ledger would."""
    findings = [
        replace(
            finding,
            path=finding.path and shape.path(finding.path),
            problem=shape.message(finding.problem, finding.paths),
            remedy=shape.message(finding.remedy, finding.paths),
        )
        for finding in verdict.findings
    ]
    effects = tuple(_masked_effect(effect, shape) for effect in verdict.effects)
    return replace(verdict, findings=tuple(findings), effects=effects)


@cache
def _masked_step(program: str, source: str, shape: Shape) -> tuple[str, str]:
    """A sweep repeats one step for thousands of files."""
    return shape.conceal(program), shape.step(source)


def _masked_effect(effect: Effect, shape: Shape) -> Effect:
    program, source = _masked_step(effect.program, effect.source, shape)
    effect = replace(effect, program=program, source=source)
    match effect:
        case Run():
            variables = tuple((name, shape.conceal(value)) for name, value in effect.variables)
            return replace(effect, arguments=tuple(shape.arguments(effect.arguments)), variables=variables)
        case Fetch():
            return replace(effect, url=shape.message(effect.url))
        case Unknown():
            return replace(effect, reason=shape.message(effect.reason), paths=tuple(map(shape.message, effect.paths)))
        case FileEffect():
            return replace(effect, path=shape.path(effect.path))
        case RemoteEffect():
            return replace(effect, path=shape.path(effect.path), machine=shape.conceal(effect.machine))
        case Discard():
            return replace(effect, remote=effect.remote and shape.message(effect.remote))
    return effect


def _encodable(value: Any) -> Any:
    """A JSON-like value with each string redacted as free text, and valid as UTF-8."""
    if isinstance(value, dict):
        return {key: _encodable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_encodable, value))
    return redact(value.encode(errors="replace").decode()) if isinstance(value, str) else value


def _decision(verdict: Verdict) -> str:
    return strictest(verdict.findings) or "pass"


def _report(verdict: Verdict, reply: str) -> dict[str, Any]:
    findings = [
        {"rule": finding.rule, "decision": finding.decision, "path": finding.path, "message": finding.message}
        for finding in verdict.findings
    ]
    return {
        "decision": _decision(verdict),
        "effects": _encodable(list(map(_described, verdict.effects))),
        "findings": _encodable(findings),
        "would_run": _encodable(msgspec.to_builtins(verdict.launches)),
        "reply": json.loads(reply) if reply else None,
    }


def _print_verdict(verdict: Verdict, reply: str, host: Host) -> None:
    effects = verdict.effects
    print_line("Effects", bold=True)
    rows = [_row(effect, host) for effect in effects[:MAX_LISTED]]
    print_table([[shorten(redact(cell), 90) for cell in row] for row in rows] or [["none"]], indent="  ")
    if len(effects) > MAX_LISTED:
        print_line(f"  and {len(effects) - MAX_LISTED} more; --json lists them all")
    if verdict.launches:
        print_line("Would run, and then decide", bold=True)
    for launch in verdict.launches:
        print_line(f"  {redact(launch.command)} (in {host.show(launch.folder)}, for up to {launch.seconds:g} s)")
    print_line(f"Decision: {_decision(verdict)}", bold=True)
    for finding in verdict.findings:
        print_line(f"  {redact(finding.message)}")
    print_line("Reply", bold=True)
    print_line(f"  {reply or 'none'}")


def _described(effect: Effect) -> dict[str, Any]:
    """Without the text that it writes or is fed, which may hold anything, and without what only policies need."""
    fields = {name: value for name, value in msgspec.to_builtins(effect).items() if name not in UNLISTED_FIELDS}
    if isinstance(effect, GitStep):
        fields["step"] = fields.pop("operation")
    return fields


def _row(effect: Effect, host: Host) -> tuple[str, str, str]:
    match effect:
        case FileEffect():
            kind, subject = str(effect.action), host.show(effect.path) + ("/" if effect.subtree else "")
            subject += f" to {host.show(effect.destination)}" if effect.destination else ""
        case Unknown(target=str(target)):
            kind, subject = "unknown", f"{effect.action} {host.show(target)}"
        case Unknown():
            kind, subject = "unknown", effect.reason
        case Fetch():
            kind, subject = "fetch", effect.url
        case Run():
            kind, subject = "run", " ".join(effect.arguments)
        case TreeChange():
            kind, subject = "whole-tree", " ".join((effect.operation, *effect.revisions))
        case Discard():
            kind, subject = "discard", " ".join((effect.what, *effect.names, *effect.selection.pathspecs))
        case RemoteEffect():
            kind, subject = (
                "remote",
                f"{effect.action or 'discard'} {effect.path or effect.discarded} on {effect.machine}",
            )
        case GitStep():
            kind, subject = "git", " ".join((effect.operation.kind, *effect.operation.names))
    return kind if effect.certain else f"{kind}?", subject, f"from: {effect.source}"
