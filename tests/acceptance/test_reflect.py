"""Outcomes and the `/reflect` skill, inside the real Claude Code client."""

import json
import re
from pathlib import Path

from hookd.clients.claude.folders import config_folder
from tests.support import client
from tests.support.programs import require


def test_a_session_leaves_outcomes_and_the_skill_reflects_on_them(live):
    require("npm")
    app = str(live.project / "src/app.py")
    edit = {"name": "Edit", "input": {"file_path": app, "old_string": "colour", "new_string": "color"}}
    commands = ["echo x >> protected/config.txt"] * 2 + ["sed -i s/a/b/ protected/config.txt"]
    steps = [{"name": "Bash", "input": {"command": command}} for command in commands]
    client.run(live.path, live.project, [*steps, edit, {"name": "Read", "input": {"file_path": app}}, edit])
    entries = json.loads(live.run("log", "--json").stdout)["entries"]
    assert [entry["outcome"] for entry in entries] == ["retried", "rerouted", "complied", "complied"]

    (folder,) = Path(config_folder(live.places), "projects").iterdir()
    (folder / "memory").mkdir(exist_ok=True)
    (folder / "memory/dashes.md").write_text("---\ntype: feedback\n---\nNever use em dashes.\n")
    live.run("reflect", "--install-skill")
    step = {"name": "Bash", "input": {"command": f"{live.program} reflect --json"}}
    session = client.run(live.path, live.project, [step], client.BYPASS, prompt="/reflect")

    assert re.findall(r'"rule": "(frozen|em-dash)",\s+"title"', session.calls[0].result) == ["frozen", "em-dash"]
    assert any("hookd has done the counting" in path.read_text() for path in folder.glob("*.jsonl"))
    assert len(list(live.project.glob(".harness/reflect-*.md"))) == 1
