"""The part of docs/clients.md that the adapters declare. `python -m tests.docs.client_tables` writes it."""

import textwrap

from hookd import clients
from tests.docs.pages import ROOT

PAGE = ROOT / "docs/clients.md"
MARK = "<!-- The rest of this page is written by `python -m tests.docs.client_tables`. -->\n"

# For each capability: what it is about, what a user gets with it, and what without.
ROWS = {
    "can_ask": ("An `ask`", "Asks", "Refuses"),
    "takes_context_before_call": ("A warning before a call", "At once", "With the result"),
    "shows_user": ("A line for you", "Shown", "Passed on by the model"),
    "can_replace_output": ("Secrets in a result", "Masked", "Reported"),
    "can_send_back": ("A failing gate", "Sends the agent back", "Reported"),
    "has_call_ids": ("A call's two events are paired by", "Its id", "Its input"),
    "reports_every_end": ("A call is recorded", "As it ends", "As it ends, or with its turn"),
}


def table_row(label, cells):
    return f"| {' | '.join([label, *cells])} |".replace("|  |", "| |")


def generated():
    adapters = [clients.client(name) for name in clients.NAMES]
    lines = ["", "## What holds where", "", table_row("", (adapter.title for adapter in adapters))]
    lines.append("|---" * (len(adapters) + 1) + "|")
    for name, (label, with_it, without) in ROWS.items():
        lines.append(table_row(label, (with_it if getattr(each.capabilities, name) else without for each in adapters)))
    for policy in sorted({name for each in adapters for name in each.capabilities.skipped_policies}):
        cells = ("Off" if policy in each.capabilities.skipped_policies else "Holds" for each in adapters)
        lines.append(table_row(f"`{policy}`", cells))
    lines += ["", "## Blind spots"]
    for adapter in adapters:
        lines += ["", f"### {adapter.title}", ""]
        lines += (textwrap.fill(f"- {spot}", 120, subsequent_indent="  ") for spot in adapter.blind_spots)
    return "\n".join(lines) + "\n"


def current_page():
    return PAGE.read_text().partition(MARK)[0] + MARK + generated()


if __name__ == "__main__":
    PAGE.write_text(current_page())
