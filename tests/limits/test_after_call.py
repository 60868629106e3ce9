"""What the check after a call misses, or blames wrongly."""

import time

import pytest

from hookd.journal import calls

REGEN = "echo v=3 > protected/config.txt"


def test_a_writer_hides_other_changes_of_its_call(lab, served):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\nwriters = ["scripts/bump.sh"]\n')
    other = "echo x >> protected/gen/api.json"
    assert lab.call("make", other)[1].outcome == "block"
    assert lab.call("scripts/bump.sh; make", other)[1].outcome == "pass"


def test_a_daemon_killed_during_a_call_skips_the_check(live):
    assert live.call("make", "echo v=2 > protected/config.txt")[1].outcome == "block"
    _, end = live.begin("make")
    live.kill_daemon()
    live.bash(REGEN)
    assert end().outcome == "pass"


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
        monkeypatch.setattr(calls, "monotonic", lambda elapsed=elapsed: time.monotonic() + elapsed)
        served.service.watcher.calls.expire()
        lab.write("protected/config.txt", str(elapsed))
        assert lab.pre("Read", {"file_path": "notes.txt"}).outcome == outcome


def test_a_floating_pattern_does_not_reach_into_tool_folders(lab, served):
    change = "echo x >> node_modules/left/index.js"
    for pattern, outcome in (("index.js", "pass"), ("node_modules/left/index.js", "block")):
        lab.write(".hookd.toml", f'[frozen]\npaths = ["{pattern}"]\n')
        assert lab.call("make", change)[1].outcome == outcome


def test_an_understood_call_is_not_searched_for_in_barren_folders(lab, served):
    assert lab.call("make", "mkdir scripts/protected; touch scripts/protected/new")[1].outcome == "block"
    assert lab.call("date > log", "mkdir build/protected; touch build/protected/new")[1].outcome == "pass"


@pytest.mark.parametrize(("size", "outcomes"), [(1 << 20, ["deny", "block"]), (5 << 20, ["pass", "pass"])])
def test_keep_text_skips_a_file_over_4_mib(lab, served, size, outcomes):
    lab.write(".hookd.toml", '[[keep-text.entries]]\npaths = ["big.txt"]\ntext = "Notice"\n')
    lab.write("big.txt", "Notice\n" + "x" * size)
    lab.bash("git add -A && git commit -qm big")
    assert [lab.decide("echo x > big.txt"), lab.call("make", "echo x > big.txt")[1].outcome] == outcomes
