"""What the real Claude Code client sends to the model when a call prints a secret."""

import json
import os
import sys

import pytest

from tests.acceptance.test_real_client import bash, edit, read
from tests.support import client, mcp_server
from tests.support.made_up import ENV, PASSWORD, TOKEN
from tests.support.programs import require


@pytest.fixture
def project(lab):
    require("npm", "make")
    lab.write(".env", ENV)
    lab.write("deploy/token.txt", f"{TOKEN}\n")
    lab.write("deploy/Makefile", "all:\n\t@echo using $$(cat token.txt); cat token.txt >&2\n")
    return lab


@pytest.mark.parametrize("transport", [[], ["--transport", "http", "--single-user"]], ids=["shim", "http"])
def test_a_token_and_a_password_are_in_no_request(project, transport):
    project.env["PATH"] += os.pathsep + str(client.claude_program().parent)
    project.run("install", *transport)
    project.run("stop")  # SessionStart brings it up again, in the client's own network
    env = project.project / ".env"
    server = {"mcpServers": {"lab": {"command": sys.executable, "args": [mcp_server.__file__]}}}
    steps = [
        bash("make -s -C deploy"),
        read(env),
        bash("grep -r DB_ ."),
        {"name": "Grep", "input": {"pattern": "DB_", "path": str(env), "output_mode": "content"}},
        {"name": "mcp__lab__show", "input": {}},
        bash("cat .env; seq 100000; cat .env"),  # so long that the client saves it to a file
        bash("(sleep 0.1; cat .env) > late.log & wait; cat late.log"),
        edit(env, "PORT=8080", "PORT=9090"),
    ]
    arguments = [*client.BYPASS, "--allowedTools", "Grep", "--mcp-config", json.dumps(server)]
    session = client.run(project.path, project.project, steps, arguments)

    assert not any(call.is_error for call in session.calls)
    assert "using [hookd-masked:github-token]" in session.calls[0].result
    for call in session.calls[1:-1]:
        assert "DB_USER=postgres" in call.result
        assert "DB_PASSWORD=[hookd-masked:DB_PASSWORD]" in call.result
    assert TOKEN not in json.dumps(session.requests)
    assert PASSWORD not in json.dumps(session.requests)
    assert env.read_text() == ENV.replace("8080", "9090")
