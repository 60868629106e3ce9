"""What the self-protect policy alone says."""

import json

from hookd.model.findings import strictest


def findings(lab, tool, tool_input, **fields):
    return [finding for finding in lab.findings(tool, tool_input, **fields) if finding.rule == "self-protect"]


def decide(lab, command, **fields):
    """The command is only judged, never run."""
    return strictest(findings(lab, "Bash", {"command": command}, **fields)) or "pass"


def decide_write(lab, path, content):
    text = content if isinstance(content, str) else json.dumps(content)
    return strictest(findings(lab, "Write", {"file_path": str(path), "content": text})) or "pass"


def misjudged(lab, rows):
    """Each row is a command, its decision, and a near twin that must pass."""
    cases = [case for command, decision, twin in rows for case in ((command, decision), (twin, "pass"))]
    return {command: found for command, expected in cases if (found := decide(lab, command)) != expected}


def unseen(lab, script, command="make thing"):
    """The reply after a call whose changes nothing predicts."""
    return lab.call(command, does=script)[1]


def is_frozen(lab, name="protected/config.txt"):
    return "frozen: " in lab.pre("Write", {"file_path": str(lab.project / name), "content": ""}).text
