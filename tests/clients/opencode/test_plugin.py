"""The plug-in itself, run by Node in OpenCode's place."""

import json
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from hookd.clients.opencode.client import CLIENT
from hookd.clients.opencode.installer import plugin_text
from hookd.model.events import Moment
from hookd.store.installed import wrapper
from hookd_shim.call import STILL_WORKING
from tests.support.lab import CASES
from tests.support.programs import require

MAIN, SUBAGENT = "ses_d1e723b74ffeshfRQ7iVruFY28", "ses_d1e722026ffeO98oGBZOzaGlJ5"
SECRET = "Zq8vLm3Xw9Rt2Kp7Yh4N"
REQUESTS = {
    "bash": "RunShell",
    "read": "ReadFile",
    "write": "WriteFile",
    "edit": "EditFile",
    "apply_patch": "Patch",
    "grep": "SearchFiles",
    "glob": "ListFiles",
    "webfetch": "FetchUrl",
    "mcp": "UseOtherTool",
    **dict.fromkeys(("task", "todowrite", "websearch", "invalid"), "Converse"),
}
RECORDED = sorted(path.stem for path in (CASES / "clients/opencode").iterdir())


def recorded(lab, name):
    text = (CASES / f"clients/opencode/{name}.json").read_text()
    return json.loads(text.replace("/home/user/project", str(lab.project)))


def before(tool, **args):
    return {
        "hook": "tool.execute.before",
        "input": {"tool": tool, "sessionID": MAIN, "callID": "c"},
        "output": {"args": args},
    }


def after(tool, result, **args):
    return {"hook": "tool.execute.after", "input": before(tool)["input"] | {"args": args}, "output": result}


def bus(kind, session=MAIN, **properties):
    return {"hook": "event", "input": {"event": {"type": kind, "properties": {"sessionID": session, **properties}}}}


def stops(session=MAIN, **message):
    return [bus("message.updated", session, info={"role": "assistant", **message}), bus("session.idle", session)]


def play(lab, *steps, source=None):
    require("node")
    job = json.dumps({"source": source or plugin_text(), "steps": steps, "parents": {SUBAGENT: MAIN}})
    command = ["node", Path(__file__).with_name("host.mjs")]
    done = subprocess.run(command, input=job, env=lab.env, cwd=lab.project, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def write_wrapper(lab, script):
    lab.write(wrapper.path(lab.places), script)


def events_of(lab, *steps):
    """What the daemon would make of the plug-in's payloads."""
    write_wrapper(lab, "cat >> ~/payloads; exit")
    play(lab, *steps)
    return [CLIENT.decode(line) for line in (lab.path / "payloads").read_bytes().splitlines()]


def test_each_recorded_call_becomes_its_event(lab):
    names = [name for name in RECORDED if name.startswith("tool.")]
    config = {"hook": "config", "input": {"mcp": {"demo": {}}}}
    for name, event in zip(names, events_of(lab, config, *(recorded(lab, name) for name in names)), strict=True):
        _, _, side, tool, *variant = name.split(".")
        assert event.moment == f"{side}-call"
        assert type(event.request).__name__ == ("UseOtherTool" if "bad-arguments" in variant else REQUESTS[tool])
        assert event.tool == ("mcp__demo__echo" if tool == "mcp" else tool)
        assert (event.session == MAIN and event.agent == SUBAGENT) == ("subagent" in variant)
        if side == "after":
            assert (event.outcome.succeeded, event.outcome.created) == ("failed" not in variant, "create" in variant)


def test_the_life_of_a_session(lab):
    names = ("event.session.created", "chat.message", "tool.execute.before.read.missing", "chat.message")
    failures = ("event.message.part.updated.denied", *["event.message.part.updated.tool-error"] * 2)
    steps = [recorded(lab, name) for name in (*names, *failures)]
    steps += [bus("session.compacted"), *stops(finish="stop"), *stops(error={"name": "MessageAbortedError"})]
    start, prompt, call, queued, failure, compacted, finish, interrupt, end = events_of(lab, *steps)
    assert start.is_new_session
    assert (prompt.prompt, prompt.ends_turn, queued.ends_turn) == ('"Run the script."', True, False)
    assert (failure.moment, failure.call_id, failure.outcome.succeeded) == (Moment.AFTER_CALL, call.call_id, False)
    assert (compacted.moment, compacted.compacted) == (Moment.SESSION_START, True)
    assert [finish.moment, interrupt.moment, end.moment] == [Moment.FINISH, Moment.INTERRUPT, Moment.SESSION_END]


@pytest.mark.parametrize("answered", ["own", "another"])
def test_a_call_has_run_only_since_its_prompt_was_answered(lab, answered):
    asked = bus("permission.asked", id="own", tool={"callID": "c"})
    replied = bus("permission.replied", requestID=answered) | {"pause": 600}
    _, end = events_of(lab, before("bash", command="make"), asked, replied, after("bash", {}, command="make"))
    assert (end.outcome.seconds < 0.5) == (answered == "own")


def test_with_a_daemon_and_after_an_uninstall(lab):
    lab.write(".env", f"API_TOKEN={SECRET}\n")
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\n[gates]\ncommands = [{ run = ["false"] }]\n')
    lab.run("install", "--client", "opencode")
    lab.run("trust", input="y\n")

    steps = [recorded(lab, name) for name in RECORDED]
    assert [step for step in play(lab, *steps)["steps"] if "thrown" in step] == []

    image = {"type": "image", "data": "aGk="}
    seen = play(
        lab,
        recorded(lab, "chat.message"),
        before("bash", command="echo x > config.txt", workdir="protected"),
        before("bash", command=["touch", "x"]),
        after("bash", {"output": f"é {SECRET} \ud83d", "metadata": {"exit": 1}}, command="./show"),
        after("lab_show", {"content": [{"type": "resource", "resource": {"text": SECRET}}, image]}),
        *stops(SUBAGENT, finish="stop"),
        *stops(finish="stop", agent="plan", providerID="mock", modelID="scripted"),
    )
    prompt, frozen, unreadable, shell, mcp, *_ = seen["steps"]
    assert "never change protected/" in prompt["output"]["parts"][-1]["text"]
    assert "frozen: " in frozen["thrown"] and "hookd allow" in seen["toasts"][0]
    assert "cannot be read" in unreadable["thrown"]
    assert shell["output"]["output"].startswith("é [hookd-masked:API_TOKEN] \ufffd\n\nhookd replaced secrets")
    context, masked, kept = mcp["output"]["content"]
    assert "hookd replaced" in context["text"]
    assert (masked["resource"]["text"], kept) == ("[hookd-masked:API_TOKEN]", image)
    (sent_back,) = seen["prompts"]
    assert "gates: `false`" in sent_back["parts"][0]["text"] and sent_back["agent"] == "plan"

    write = before("write", filePath="protected/new.txt", content="")
    assert "thrown" in play(lab, write)["steps"][0]  # With no prompt, this session never ends.
    lab.run("uninstall")
    assert not (lab.path / ".config/opencode/plugins/hookd.js").exists()
    assert "thrown" not in play(lab, write)["steps"][0]


def test_a_dead_daemon_lets_only_harmless_tools_run(lab):
    lab.run("install", "--client", "opencode")
    lab.stop_daemon()
    lab.rewrite_daemon(command=["/bin/false"])
    seen = play(lab, before("bash", command="ls"), before("read", filePath="a"), after("read", {"output": "text"}))
    shell, *others = seen["steps"]
    assert "hookd could not check this call" in shell["thrown"]
    assert others == [{"output": {"args": {"filePath": "a"}}}, {"output": {"output": "text"}}]
    assert ["did not see this event" in toast for toast in seen["toasts"]] == [True, True]


@pytest.mark.parametrize("script", ["", "echo broken >&2; exit 2", "kill -9 $$", "echo nonsense; exit"])
def test_an_entry_that_fails_refuses_a_call_and_keeps_a_result(lab, script):
    write_wrapper(lab, script)
    call, end = play(lab, before("bash", command="x" * 200_000), after("bash", {"output": "text"}))["steps"]
    assert call["thrown"].startswith("hookd ")
    assert end == {"output": {"output": "text"}}


VERDICT = b'HTTP/1.0 200 OK\r\nContent-Length: 20\r\n\r\n{"refusal":"socket"}'


@pytest.mark.parametrize(
    ("mode", "answer", "source"),
    [
        (0o700, STILL_WORKING * 2 + VERDICT, "socket"),
        (0o755, VERDICT, "entry"),
        (0o700, VERDICT[:-20], "entry"),
        (0o700, VERDICT.replace(b"200", b"503"), "entry"),
        (0o700, None, "entry"),
    ],
)
def test_only_a_whole_verdict_from_a_private_folder_counts(lab, mode, answer, source):
    def serve():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(answer or b"")
            if answer is None:
                connection.recv(1)  # until the plug-in gives up

    path = lab.path / "a b/hookd.sock"
    path.parent.mkdir(mode)
    entry = lab.write("../entry", """echo '{"refusal":"entry"}'""")
    write_wrapper(lab, wrapper.running(["/bin/sh", "-e", str(entry), str(path)]).decode())
    plugin = plugin_text() + ("SETUP.deadlineSeconds = 0.05" if answer is None else "")
    with socket.create_server(str(path), family=socket.AF_UNIX) as listener:
        threading.Thread(target=serve, daemon=True).start()
        assert play(lab, before("bash", command="ls"), source=plugin)["steps"] == [{"thrown": source}]
