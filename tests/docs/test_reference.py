"""Links resolve, and the pages that list things list them all."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import click
import pytest

from hookd.cli import COMMANDS, hookd
from hookd.model.client import Capabilities
from tests.docs.client_tables import ROWS, current_page
from tests.docs.pages import FENCE, PAGES, ROOT, rows, text_of
from tests.support import client
from tests.support.agents import codex, copilot, gemini, opencode
from tests.support.lab import CASES


def prose_of(page):
    return FENCE.sub("", text_of(page))


def links_of(page):
    """Each local link, as a path from the root and an anchor."""
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        yield os.path.normpath(f"{page}/../{target}") if target else page, anchor


def anchors_of(page):
    headings = re.findall("^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def quoted(cell):
    return re.findall("`(.*?)`", cell)


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for target, anchor in links_of(page):
        assert (ROOT / target).exists(), target
        assert not anchor or anchor in anchors_of(target), f"{target}#{anchor}"


def test_the_readme_links_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links_of("README.md")}


def test_each_limit_has_a_test_and_each_test_a_limit():
    named = [re.search(r"<!-- (\w+) -->", row[-1]) for row in rows(text_of("docs/limits.md"))]
    assert all(named)
    sources = "".join(path.read_text() for path in ROOT.glob("tests/limits/test_*.py"))
    assert {found[1] for found in named} == set(re.findall(r"^def (test_\w+)", sources, re.MULTILINE))


def test_every_command_is_listed_with_its_options():
    listed = {
        usage.split()[0]: {option.split()[0] for option in quoted(options)}
        for usages, _, options in rows(text_of("docs/commands.md").partition("## Exit codes")[0])
        for usage in quoted(usages)
    }
    commands = {name: hookd.get_command(click.Context(hookd), name) for name in COMMANDS}
    assert listed == {
        name: {name for parameter in command.params for name in parameter.opts if name.startswith("--")}
        for name, command in commands.items()
    }


def test_json_has_the_listed_keys(live):
    live.call("make", "echo v=3 > protected/config.txt")
    values = {"COMMAND": "ls", "NAME": "frozen", "ID": live.ledger()[0]["id"], "PATH": CASES / "transcript.jsonl"}
    listed = {quoted(row[0])[0]: quoted(row[1]) for row in rows(text_of("docs/commands.md").partition("## JSON")[2])}

    def keys(usage):
        return list(json.loads(live.run(*(values.get(word, word) for word in usage.split()), "--json").stdout))

    with ThreadPoolExecutor(4) as threads:
        assert dict(zip(listed, threads.map(keys, listed), strict=True)) == listed


def test_the_clients_page_says_what_the_adapters_declare():
    assert text_of("docs/clients.md") == current_page(), "run: python -m tests.docs.client_tables"
    assert {*ROWS, "skipped_policies"} == set(Capabilities.__struct_fields__)


def test_the_clients_page_names_the_versions_that_the_tests_run():
    listed = rows(text_of("docs/clients.md").partition("## In every client")[0])
    versions = {name: row[-1].strip() for row in listed for name in quoted(row[1])}
    drivers = {"claude": client, "codex": codex, "copilot": copilot, "gemini": gemini, "opencode": opencode}
    assert versions == {name: driver.VERSION for name, driver in drivers.items()}
