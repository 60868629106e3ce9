import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookd.reports import hunks
from hookd.reports.comparing import count_lines

TEXTS = st.lists(st.sampled_from([b"a\n", b"\n", b"d"]) | st.integers(0, 12).map(b"%d\n".__mod__), max_size=40).map(
    b"".join
)


def applied(before, found):
    old, result, position = before.splitlines(keepends=True), [], 0
    for hunk in found:
        assert [line for sign, line in hunk.lines if sign != "+"] == old[hunk.old.start : hunk.old.stop]
        result += old[position : hunk.old.start]
        assert len(result) == hunk.new.start
        result += [line for sign, line in hunk.lines if sign != "-"]
        assert len(result) == hunk.new.stop
        position = hunk.old.stop
    return b"".join(result + old[position:])


def longest_common(old, new):
    row = [0] * (len(new) + 1)
    for line in old:
        above, row = row, [0]
        for column, other in enumerate(new):
            row.append(above[column] + 1 if line == other else max(row[-1], above[column + 1]))
    return row[-1]


@given(TEXTS, TEXTS)
def test_hunks_lead_to_the_new_text_with_the_fewest_lines(before, after):
    found = hunks.hunks_between(before, after)
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    common = longest_common(old, new)
    assert applied(before, found) == after
    assert count_lines(found) == (len(new) - common, len(old) - common)


@given(TEXTS, TEXTS)
def test_hunks_are_right_where_the_search_is_cut_short(before, after):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hunks, "MAX_SEARCHED_EDITS", 3)
        assert applied(before, hunks.hunks_between(before, after)) == after


@pytest.mark.parametrize("cut", [1000, -1000])
def test_a_long_block_that_moved_counts_once(cut):
    lines = [b"%d\n" % number for number in range(5000)]
    assert count_lines(hunks.hunks_between(b"".join(lines), b"".join(lines[cut:] + lines[:cut]))) == (1000, 1000)
