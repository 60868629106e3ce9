import json
import re
from pathlib import Path

import pytest

from hookd.cli.rules import manual
from hookd.config.document import read_document
from hookd.config.registry import policies
from tests.docs.pages import faults_in

ROOT = Path(__file__).parents[2]
RULE = '[[rule]]\nname = "use-pnpm"\nprogram = "npm"\nargs = ["install"]\nreason = "Run pnpm install."\n'


@pytest.mark.parametrize("profile", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_an_example_profile_passes_its_own_examples(lab, profile):
    lab.write(".hookd.toml", profile.read_text())
    report = json.loads(lab.run("test", "--json").stdout)
    assert report["passed"] >= 4 and report["failed"] == 0


def test_one_example_has_everything_on():
    tables = read_document((ROOT / "examples/everything.toml").read_bytes(), is_user=False).tables
    assert {table.name for table in tables if table.settings.action != "off"} == set(policies()) - {"journal"}


def test_failing_examples_are_named_and_none_is_run(lab):
    examples = '[examples]\nstop = ["touch ran", "npm i", {tool = "Write"}]\npass = ["npm install"]\n'
    lab.write(".hookd.toml", RULE + 'stop = ["rm .hookd.toml"]\npass = ["rm .hookd.toml"]\n' + examples)
    done = lab.run("test", check=False)
    assert done.returncode == 1
    assert re.findall(r"must .*", done.stdout) == [
        "must stop: touch ran",
        "must stop: Write {}",
        "must pass: npm install",
        "must stop: rm .hookd.toml",
    ]
    assert "6 examples, 4 failed." in done.stdout
    assert not (lab.project / "ran").exists() and lab.ledger() == []


def test_a_faulty_profile_fails_the_test(lab):
    lab.write(".hookd.toml", "[frozn]\n")
    done = lab.run("test", check=False)
    assert (done.returncode, "line 1" in done.stdout) == (1, True)


def test_rules_lists_prints_a_page_and_suggests_a_name(lab):
    lab.write(".hookd.toml", RULE + '[[gates.commands]]\nrun = ["true"]\n')
    states = {row["name"]: row["state"] for row in json.loads(lab.run("rules", "--json").stdout)["policies"]}
    assert [states[name] for name in ("rule", "secrets", "frozen", "gates")] == ["on", "on", "off", "waiting"]
    assert lab.run("rules", "frozen").stdout == policies()["frozen"].page
    assert "Did you mean `frozen`?" in lab.run("rules", "frozn", check=False).stderr


def test_lines_for_claude_md_name_the_rules_in_force(lab):
    lab.write(".hookd.toml", RULE + '[frozen]\npaths = ["a/"]\n[em-dash]\naction = "off"\n')
    assert lab.run("rules", "--claude-md").stdout.splitlines()[3:] == [
        "- use-pnpm: no `npm install`. Run pnpm install.",
        "- frozen: never change a/.",
    ]


def test_config_and_its_schema_show_rules_as_an_array(lab):
    lab.write(".hookd.toml", RULE + RULE.replace("use-pnpm", "again"))
    assert lab.run("config").stdout.count("[[rule]]") == 2
    keys = json.loads(lab.run("config", "--schema").stdout)["$defs"]["hookd"]["properties"]
    assert (keys["rule"]["type"], "examples" in keys) == ("array", True)


def test_the_manual_is_current():
    written = (ROOT / "docs/policies.md").read_text()
    assert written == manual(policies().values()) + "\n", "run: hookd rules --markdown > docs/policies.md"


@pytest.mark.parametrize("page", ["policies.md", "settings.md"])
def test_every_example_in_the_docs_loads(page):
    text = (ROOT / "docs" / page).read_text()
    examples = re.findall(r"```toml\n(.*?)```", text, re.DOTALL)
    assert examples and not re.search(r"\n\n {4}\[", text)
    assert [fault for example in examples for fault in faults_in(example)] == []
