"""Where work that cannot be interrupted may run."""

import math

import pytest

from hookd.host.budget import MAX_FILE_ON_LOOP, MAX_TEXT_IN_THREAD, MAX_TEXT_ON_LOOP, Abandon, Budget

PLACES = {
    "loop": {"processor_seconds": 60, "may_wait": False},
    "thread": {"processor_seconds": 60},
    "worker": {"processor_seconds": math.inf},
}


def first_place_that_allows(announce, size):
    for place, limits in PLACES.items():
        try:
            announce(Budget(60, **limits), size)
        except Abandon:
            continue
        return place
    return None


@pytest.mark.parametrize(
    ("announce", "size", "place"),
    [
        (Budget.before_processing, MAX_TEXT_ON_LOOP, "loop"),
        (Budget.before_processing, MAX_TEXT_ON_LOOP + 1, "thread"),
        (Budget.before_processing, MAX_TEXT_IN_THREAD + 1, "worker"),
        (Budget.before_reading, MAX_FILE_ON_LOOP, "loop"),
        (Budget.before_reading, 1 << 30, "thread"),
    ],
)
def test_size_decides_the_place(announce, size, place):
    assert first_place_that_allows(announce, size) == place


def test_optional_work_is_left_when_its_time_is_up():
    budget = Budget(60)
    with budget.at_most(0):
        while True:
            budget.check()
    assert budget.remaining > 1
