"""Copilot CLI and OpenCode apply an edit whose old text is not quite the file's."""

import pytest

from hookd import clients
from hookd.analysis.results import Results
from hookd.engine.lowering import effects_of
from hookd.host import Host

TEXT = "if a:\n    keep('this') \n    b = b + 1\nend\n"
EDITS = {
    "copilot": ("Edit", ("path", "old_str", "new_str")),
    "opencode": ("edit", ("filePath", "oldString", "newString")),
}


@pytest.mark.parametrize("name", EDITS)
@pytest.mark.parametrize(
    ("old", "expected"),
    [
        ("keep('this')", "if a:\n    NEW \n    b = b + 1\nend\n"),
        ("keep('this')\nb = b + 1", "if a:\nNEW\nend\n"),
        ("keep(\u2018this\u2019)", "if a:\nNEW\n    b = b + 1\nend\n"),
        ("b  +  1", "if a:\n    keep('this') \n    b = NEW\nend\n"),
        ("\tb", None),
        ("\t", None),
        ("absent", None),
    ],
)
def test_the_result_is_known_if_one_place_fits(lab, name, old, expected):
    path, client, (tool, keys) = str(lab.write("a.py", TEXT)), clients.client(name), EDITS[name]
    event = client.tool_event(tool, dict(zip(keys, (path, old, "NEW"), strict=True)), str(lab.project))
    host = Host(client, lab.places, lab.env, str(lab.project), lab.host().budget)
    assert Results(effects_of(event, host), host.files).text(path) == expected
