"""Calls expire after `max-days`, by time that has really passed."""

import pytest

from hookd.journal import ageing
from hookd.journal.space import Space
from hookd.journal.sweep import Sweep
from tests.support.installed import wait_until
from tests.support.journals import KB, configure, folder, is_held, put, rows, usage

DAY = 24 * 3600


@pytest.fixture
def thesis(live):
    data = put(live.project / "thesis.md", 200 * KB)
    live.call("make clean", "rm thesis.md")
    return data


@pytest.fixture
def sweep_after(live, thesis, monkeypatch):
    """Moves the two clocks by so many days, and sweeps as a new daemon would."""
    live.stop_daemon()
    clocks = [*ageing.clocks()]
    monkeypatch.setattr(ageing, "clocks", lambda: clocks)

    def sweep(wall, uptime):
        clocks[:] = clocks[0] + wall * DAY, 60 if uptime == "reboot" else clocks[1] + uptime * DAY
        Sweep(Space(live.places), live.layers).run(live.host(live.path))

    sweep(0, 0)
    return sweep


@pytest.mark.parametrize(
    "steps",
    [[(400, 0)], [(-400, 0), (400, 0)], [(1, 1), (400, "reboot")], [(-400, "reboot"), (400, 1)], [(13.9, 13.9)]],
    ids=["forward", "back and forward", "forward at a reboot", "back at a reboot", "not old yet"],
)
def test_a_jump_of_the_clock_expires_nothing(live, thesis, sweep_after, steps):
    for step in steps:
        sweep_after(*step)
    assert is_held(live, thesis)
    assert len(rows(live, "SELECT 1 FROM calls")) == 1


def test_the_journal_of_an_idle_project_goes_and_a_reboot_does_not_reset_its_age(live, sweep_after):
    sweep_after(8, 8)
    sweep_after(1, "reboot")
    assert folder(live).exists()
    sweep_after(7, 7)
    assert not folder(live).exists()


@pytest.mark.parametrize("days", [90, "ninety"], ids=["a longer age", "a faulty one"])
def test_the_sweep_reads_the_settings_before_any_call(live, thesis, sweep_after, days):
    configure(live, max_days=days)
    sweep_after(30, 30)
    assert is_held(live, thesis)


def test_a_project_in_use_loses_its_old_calls_and_keeps_its_present_files(live, thesis):
    draft = put(live.project / "draft.md", 200 * KB)
    configure(live, max_days=0.5 / DAY)
    live.call("make", "true")
    wait_until(lambda: not is_held(live, thesis))
    wait_until(lambda: not rows(live, "SELECT 1 FROM calls UNION SELECT 1 FROM changes"))
    assert is_held(live, draft)
    assert len(list((folder(live) / "copies").iterdir())) == 1


def test_links_give_way_to_their_own_budget_and_no_copy_does(live, thesis, sweep_after):
    live.bash("rm -rf .git")
    live.call("make", "true")
    live.stop_daemon()
    sweep_after(0, 0)
    assert usage(live)["links_bytes"] > 0
    configure(live, max_links_mb=0)
    sweep_after(0, 0)
    assert (usage(live)["links_bytes"], is_held(live, thesis)) == (0, True)
