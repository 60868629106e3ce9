import difflib
import re
import textwrap
from collections.abc import Iterable
from typing import Any

import click

from hookd.catalogue.entries import Harm, checks, families
from hookd.cli.here import Here
from hookd.cli.output import json_option, print_json, print_line, print_table
from hookd.config.registry import Policy, policies
from hookd.config.rules import Rule
from hookd.model.errors import HookdError
from hookd.model.text import printable

MANUAL_OPENING = """\
# Policies

<!-- Generated from the policies' docstrings: hookd rules --markdown > docs/policies.md -->

Writing a policy's table in your [settings](settings.md) turns it on. Every table also takes `action`, `exclude` and
`reason`. `hookd rules NAME` prints one of these pages, and you can [write a policy](writing-a-policy.md) of your own.

| Policy | On by default | Job |
|---|---|---|"""

_EXAMPLE = re.compile(r"(?<=\n\n) {4}\[.*\n(?:\n* {4}.*\n)*")


@click.command()
@click.argument("name", required=False)
@click.option("--claude-md", is_flag=True, help="Print the rules in force here as lines for CLAUDE.md or AGENTS.md.")
@click.option("--markdown", is_flag=True, help="Print the pages of all built-in policies.")
@json_option
def rules(name: str | None, claude_md: bool, markdown: bool, as_json: bool) -> None:
    """List the policies and which are on here, or print the page of the one called NAME.

    \b
    Example:
      hookd rules --claude-md >> CLAUDE.md
    """
    if [bool(name), claude_md, markdown].count(True) > 1 or (markdown and as_json):
        raise click.UsageError("Give only one of NAME, --claude-md and --markdown; the last has no JSON form.")
    if markdown:
        click.echo(manual(policy for policy in policies().values() if not policy.origin))
    elif claude_md:
        _print_instructions(Here(), as_json)
    elif name:
        _print_page(name, Here(), as_json)
    else:
        _print_list(Here(), as_json)


def manual(chosen: Iterable[Policy]) -> str:
    ordered = sorted(chosen, key=lambda policy: (not policy.default, policy.name))
    overview = "\n".join([MANUAL_OPENING, *map(_manual_row, ordered)])
    return "\n\n".join([overview, *map(_manual_page, ordered)])


def _manual_row(policy: Policy) -> str:
    return f"| [`{policy.name}`](#{policy.name}) | {'yes' if policy.default else 'no'} | {_summary(policy)} |"


def _manual_page(policy: Policy) -> str:
    page = _EXAMPLE.sub(lambda example: f"```toml\n{textwrap.dedent(example[0])}```\n", policy.page)
    return f"## {policy.name}\n\n{page}".rstrip()


def _print_list(here: Here, as_json: bool) -> None:
    described = [_described(policy, here) for _, policy in sorted(here.policies.items())]
    if as_json:
        print_json({"policies": described})
    else:
        rows = [(policy["name"], policy["state"], policy["summary"]) for policy in described]
        print_table(rows, header=("POLICY", "HERE", "JOB"))


def _print_page(name: str, here: Here, as_json: bool) -> None:
    known = {rule.name: rule.policy for rule in here.plan.written} | here.policies
    if name not in known:
        near = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean `{near[0]}`?" if near else "`hookd rules` lists them."
        raise HookdError(f"there is no policy called `{printable(name)}`. {hint}")
    entries = _catalogue() if name == "destructive" else []
    if as_json:
        listing = {"entries": entries} if entries else {}
        print_json(_described(known[name], here) | {"page": known[name].page} | listing)
        return
    for line in known[name].page.splitlines() or ["This policy has no docstring."]:
        print_line(line)
    if entries:
        print_line("")
        print_table([(entry["id"], entry["would"]) for entry in entries], header=("ID", "ASKS BEFORE A CALL WOULD"))


def _catalogue() -> list[dict[str, Any]]:
    """Whatever `[destructive] allow` can name."""
    entries: list[dict[str, Any]] = [
        {"id": entry.id, "would": entry.would, "programs": entry.program.split("|")}
        for family in families().values()
        for entry in family
        if entry.harm is Harm.DESTROYS
    ]
    entries += ({"id": name, "would": would, "programs": []} for name, would in checks().items())
    return sorted(entries, key=lambda entry: entry["id"])


def _print_instructions(here: Here, as_json: bool) -> None:
    lines = list(dict.fromkeys(_instruction(rule, here) for rule in here.plan.refusing(here.host)))
    if as_json:
        print_json({"lines": lines})
    elif lines:
        click.echo("\n".join(["", "## Rules that hookd enforces", "", *lines]))
    else:
        click.echo("No rule of your own is in force here.", err=True)


def _instruction(rule: Rule, here: Here) -> str:
    words = rule.settings.summary() or _summary(rule.policy)
    where = f" (in {here.host.show(rule.root)})" if rule.root and rule.root != here.project else ""
    text = f"- {rule.name}{where}: {_sentence(words)} {_sentence(rule.settings.reason)}"
    return printable(" ".join(text.split()))


def _sentence(text: str) -> str:
    text = text.strip()
    return text if not text or text[-1] in ".!?" else f"{text}."


def _described(policy: Policy, here: Here) -> dict[str, Any]:
    return {
        "name": policy.name,
        "state": _state(policy, here),
        "default": policy.default,
        "origin": policy.origin or "built-in",
        "summary": _summary(policy),
    }


def _state(policy: Policy, here: Here) -> str:
    if any(rule.policy is policy and not rule.excludes_current_folder(here.host) for rule in here.plan.in_force):
        return "on"
    return "waiting" if here.plan.is_waiting(policy) else "off"


def _summary(policy: Policy) -> str:
    return " ".join(policy.page.strip().partition("\n\n")[0].split())
