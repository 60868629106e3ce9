import pytest

from hookd.clients.patches import parse_patch
from hookd.model.effects import Hunk
from hookd.model.events import DeleteFile, MoveFile, WriteFile


def test_parts_come_in_order():
    body = "*** Add File: a\n+1\n*** Update File: b\n*** Move to: c\n@@\n-2\n+3\n*** Delete File: d\n"
    parts = parse_patch(f"*** Begin Patch\n{body}*** End Patch\n").parts
    assert parts == (WriteFile("a", "1\n"), MoveFile("b", "c", (Hunk(("-2", "+3")),)), DeleteFile("d"))


def test_other_text_is_refused():
    with pytest.raises(ValueError, match="Begin Patch"):
        parse_patch("--- a\n+++ b\n")
