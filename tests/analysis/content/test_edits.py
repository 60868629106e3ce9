from hypothesis import given
from hypothesis import strategies as st

from hookd.analysis.content.edits import changed_stretches

STEADY = [b"line %d" % number for number in range(30)]


def test_edits_far_apart_leave_the_lines_between_them_alone():
    new = [b"first", *STEADY[:10], *STEADY[12:-1], b"last"]
    assert changed_stretches(STEADY, new) == [
        (0, [], [b"first"]),
        (11, STEADY[10:12], []),
        (28, STEADY[-1:], [b"last"]),
    ]


def test_texts_with_little_in_common_are_not_compared():
    assert changed_stretches(STEADY, [b"other"] * 30) is None


@given(new=st.lists(st.sampled_from(STEADY), max_size=60))
def test_the_stretches_turn_the_old_text_into_the_new(new):
    lines = list(STEADY)
    for row, removed, added in changed_stretches(STEADY, new):
        assert lines[row : row + len(removed)] == removed
        lines[row : row + len(removed)] = added
    assert lines == new
