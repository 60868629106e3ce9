"""The manual's examples are true."""

import json
import re
import subprocess
import sys
import tomllib

import pytest

from hookd.config.document import read_document
from hookd.setup.init.template import template
from tests.docs.pages import PAGES, blocks, check_console, exchanges, faults_in, output_of, shows, text_of
from tests.support import client
from tests.support.installed import user_env
from tests.support.programs import require


def examples(language):
    return [pytest.param(block, id=page) for page in PAGES for block in blocks(page, language)]


@pytest.mark.parametrize("block", examples("toml"))
def test_toml_loads_without_a_fault(block):
    is_a_pyproject = "project" in tomllib.loads(block)
    assert is_a_pyproject or not faults_in(block)


def test_the_template_loads_with_its_examples_switched_on():
    text = re.sub(r"^# (?=\[|[\w-]+ = )", "", template().decode(), flags=re.MULTILINE)
    assert len(tomllib.loads(text)) > 1
    assert not read_document(text.encode(), is_user=False).faults


@pytest.mark.parametrize("block", examples("python"))
def test_python_runs(block, tmp_path):
    (tmp_path / "example.py").write_text(block)
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, env=user_env(tmp_path), check=True)


def test_the_readme_shows_a_real_session(live):
    require("npm")
    (live.project / ".hookd.toml").unlink()
    live.write("Makefile", "clean:\n\t@rm -rf build data\n")
    live.write("data/survey.csv", "age,answer\n31,yes\n58,no\n")
    freeze, changes, undo, status = blocks("README.md", "console")
    (refusal,) = blocks("README.md", "text")
    attempt = re.search("when it tries `(.*?)`", text_of("README.md"))[1]

    check_console(freeze, live)
    commands = ("cat protected/config.txt", attempt, "make clean")
    steps = [{"name": "Bash", "input": {"command": command}} for command in commands]
    read, refused, _ = client.run(live.path, live.project, steps).calls
    assert not read.is_error
    assert refused.result.endswith(refusal.strip())
    check_console(changes, live)
    (call,) = json.loads(live.run("changes", "--json").stdout)["calls"]
    check_console(re.sub(r"(?<=^\$ hookd undo )\w+", call["id"], undo), live)
    assert (live.project / "data/survey.csv").exists()
    check_console(status, live)


def test_the_shell_page(lab):
    for block in blocks("docs/shell.md", "console"):
        check_console(block, lab)


def test_the_install_and_doctor_pages(live):
    (shown,) = map(json.loads, blocks("docs/install.md", "json"))
    (entry,) = json.loads(live.settings.read_text())["hooks"]["PostToolUse"][0]["hooks"]
    assert shown == entry

    live.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    live.write(".hookd.toml", '[frozen]\npaths = ["dist/"]\n')
    for block in blocks("docs/doctor.md", "console"):
        check_console(block, live)


@pytest.mark.parametrize("page", ["docs/ledger.md", "docs/undo.md"])
def test_the_columns_of_the_lists(lab, served, page):
    """Their rows come from weeks of use, so only each example's first line is looked for."""
    lab.begin("rm protected/config.txt")
    lab.call("touch new.txt")
    for block in blocks(page, "console"):
        for command, shown in exchanges(block):
            assert shows(f"...\n{shown.splitlines()[0]}\n...\n", output_of(command, lab)), command


def test_no_other_page_has_a_console_example():
    pages = {page for page in PAGES for block in blocks(page, "console") if re.search(r"^\$ (.* )?hookd ", block, re.M)}
    assert pages == {"README.md", "docs/shell.md", "docs/doctor.md", "docs/ledger.md", "docs/undo.md"}


@pytest.mark.parametrize(
    ("shown", "output", "expected"),
    [
        ("a\n...\nd\n", "a\nb\nc\nd\n", True),
        ("a\n...\nd\n", "a\nb\nc\n", False),
        ("a\n", "a\nb\n", False),
        ("pid 1,  up 2s\n", "pid 34, up 0s\n", True),
        ("1 deny\n", "2 deny\n", False),
    ],
)
def test_the_comparison(shown, output, expected):
    assert shows(shown, output) == expected


def test_the_lines_for_claude_md_are_instructions(lab):
    lab.write(".hookd.toml", '[em-dash]\ncharacters = ["\\u2014", "&mdash;"]\n[silent-errors]\n[route-tools]\n')
    assert lab.run("rules", "--claude-md").stdout.splitlines()[3:] == [
        '- em-dash: write no em dash or "&mdash;".',
        "- silent-errors: swallow no error.",
        "- route-tools: read and edit code and docs with the file tools, not the shell.",
    ]


def test_freeze_points_out_a_misspelt_path(lab):
    told = lab.run("freeze", "notse.txt", "notes.txt", "*.lock").stdout.splitlines()
    assert told[3:] == ["notse.txt does not exist, so the agent cannot create it."]
