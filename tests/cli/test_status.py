import json


def test_a_stopped_daemon_exits_with_3_and_stays_stopped(lab):
    done = lab.run("status", "--json", check=False)
    report = json.loads(done.stdout)
    assert (done.returncode, report["daemon"], report["sessions"], lab.pid) == (3, None, [], None)
    assert report["journal"]["bytes"] == 0


def test_the_overview_and_the_detail(live):
    helper = {"agent_id": "a1", "agent_type": "Explore"}
    live.post("Read", {"file_path": "notes.txt"}, {}, session_id="first\x1b[2J")
    live.post("Read", {"file_path": "notes.txt"}, {}, session_id="second")
    live.post("Read", {"file_path": "src/app.py"}, {}, session_id="second", **helper)
    live.pre("Bash", {"command": "touch protected/x"}, session_id="second")

    overview = live.run("status").stdout
    assert f"pid {live.pid}" in overview
    assert "\x1b" not in overview
    row = overview.splitlines()[6].split()
    assert row[:3] + row[4:6] + row[-4:] == [
        "second",
        "claude",
        "~/project",
        "PreToolUse",
        "Bash,",
        "1",
        "2",
        "1",
        "deny",
    ]
    assert "Subagent a1 (Explore) has read 1 file\n  src/app.py" in live.run("status", "sec").stdout

    missing = live.run("status", "third", check=False)
    assert (missing.returncode, "no session has" in missing.stderr) == (1, True)


def test_it_says_when_the_registered_events_are_out_of_date(live):
    assert "hookd install" not in live.run("status").stdout
    record = live.path / ".local/share/hookd/install.json"
    record.write_text(record.read_text().replace('"ConfigChange"', '"Setup"'))
    assert "(ConfigChange, Setup). Run `hookd install`" in live.run("status").stdout
