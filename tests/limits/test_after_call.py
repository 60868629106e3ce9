"""What the check after a call misses, or blames wrongly."""

import time
from types import SimpleNamespace

import pytest

from hookd.journal import open_calls

REGEN = "echo v=3 > protected/config.txt"


def test_a_writer_hides_other_changes_of_its_call(lab, served):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\nwriters = ["scripts/bump.sh"]\n')
    other = "echo x >> protected/gen/api.json"
    assert lab.call("make", other)[1].outcome == "block"
    assert lab.call("scripts/bump.sh; make", other)[1].outcome == "pass"


def test_a_write_through_an_earlier_hard_link_is_caught_only_afterwards(lab, served):
    lab.bash("ln protected/config.txt twin.txt")
    assert [reply.outcome for reply in lab.call("echo x >> twin.txt")] == ["pass", "block"]


def test_a_persons_change_during_a_call_is_blamed_on_the_call(lab, served):
    _, end = lab.begin("make look")
    lab.write("protected/config.txt", "typed in an editor\n")
    assert "`make look` changed protected/config.txt" in end().text


@pytest.mark.parametrize(
    ("command", "response", "seconds"),
    [("make watch &", {}, 10 * 60), ("make watch", {"backgroundTaskId": "b1"}, 12 * 3600)],
)
def test_a_background_command_is_not_watched_past_its_time(lab, served, monkeypatch, command, response, seconds):
    lab.begin(command)[1](tool_response=response)
    for elapsed, outcome in ((seconds - 60, "note"), (seconds + 1, "pass")):
        clock = SimpleNamespace(time=time.time, monotonic=lambda elapsed=elapsed: time.monotonic() + elapsed)
        monkeypatch.setattr(open_calls, "time", clock)
        lab.write("protected/config.txt", str(elapsed))
        assert lab.pre("Read", {"file_path": "notes.txt"}).outcome == outcome


def test_a_floating_pattern_does_not_reach_into_tool_folders(lab, served):
    change = "echo x >> node_modules/left/index.js"
    for pattern, outcome in (("index.js", "pass"), ("node_modules/left/index.js", "block")):
        lab.write(".hookd.toml", f'[frozen]\npaths = ["{pattern}"]\n')
        assert lab.call("make", change)[1].outcome == outcome


def test_an_opaque_change_outside_the_project_is_not_recorded(live):
    live.write("../elsewhere.txt", "mine")
    live.call("make", "rm ../elsewhere.txt notes.txt")
    listed = live.run("changes", "--json").stdout
    assert "notes.txt" in listed and "elsewhere.txt" not in listed


@pytest.mark.parametrize(("watch", "outcome"), [("true", "block"), ("false", "pass")])
def test_without_inotify_a_command_that_seems_read_only_is_not_scanned(lab, served, watch, outcome):
    lab.write("../.config/hookd/config.toml", f"[journal]\nwatch = {watch}")
    lab.call("make", "true")
    _, end = lab.begin("ls")
    lab.bash(REGEN)
    assert end().outcome == outcome


@pytest.mark.parametrize(("size", "outcomes"), [(1 << 20, ["deny", "block"]), (5 << 20, ["pass", "pass"])])
def test_keep_text_skips_a_file_over_4_mib(lab, served, size, outcomes):
    lab.write(".hookd.toml", '[[keep-text.entries]]\npaths = ["big.txt"]\ntext = "Notice"\n')
    lab.write("big.txt", "Notice\n" + "x" * size)
    lab.bash("git add -A && git commit -qm big")
    assert [lab.decide("echo x > big.txt"), lab.call("make", "echo x > big.txt")[1].outcome] == outcomes


def test_a_writer_runs_whatever_its_script_has_become(lab):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\nwriters = ["pnpm gen"]\n')
    lab.write("package.json", '{"scripts": {"gen": "rm protected/config.txt", "other": "rm protected/config.txt"}}')
    assert [lab.decide("pnpm gen"), lab.decide("pnpm other")] == ["pass", "deny"]
