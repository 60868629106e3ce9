"""Reading patches, and the text that each of Codex, Copilot CLI and OpenCode makes of them."""

import random
from difflib import unified_diff

import pytest

from hookd.analysis.results import Results
from hookd.engine.lowering import effects_of
from hookd.model.events import DeleteFile, EditFile, Event, Moment, MoveFile, WriteFile
from hookd.model.hunks import Diff, Hunk
from hookd.model.patches import CODEX, COPILOT, DIALECTS, OPENCODE, parse_patch

UPDATE = "*** Update File: a\n"
ABC = "a\nb\nc\n"
UNKNOWN = None


def patch(body):
    return f"*** Begin Patch\n{body}*** End Patch\n"


def event_of(text, dialect):
    return Event(Moment.BEFORE_CALL, "before", "session", "/", request=parse_patch(text, dialect))


def result(lab, old, text, dialect, name="a"):
    (lab.project / "a").write_bytes(old.encode())
    host = lab.host()
    return Results(effects_of(event_of(text, dialect), host), host.files).text(str(lab.project / name))


def test_parts_come_in_order():
    body = "*** Add File: a\n+1\n*** Update File: b\n*** Move to: c\n@@ f\n-2\n+3\n*** Delete File: d\n"
    move = MoveFile("b", "c", Diff((Hunk(("-2", "+3"), ("f",)),)))
    assert parse_patch(patch(body)).parts == (WriteFile("a", "1\n"), move, DeleteFile("d"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "Begin Patch"), ("--- a\n+++ b\n", "Begin Patch"), (patch("*** Add File: \n+x\n"), "Add File")],
)
def test_other_text_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_patch(text)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    "text",
    [
        "<<'EOF'\n*** Begin Patch\n*** Delete File: f\n*** End Patch\nEOF\n",
        "Here it is:\n*** Begin Patch\n*** Delete File: f\n*** End Patch\nDone.",
        "*** Begin Patch\r\n*** Delete File: f\r\n*** End Patch",
        "*** Begin Patch\r*** Delete File: f\r*** End Patch",
        patch("  *** Delete File: f  \n"),
        patch("\ufeff*** Delete File: \ufefff\ufeff\n"),
        patch("*** Delete File:f\n"),
        patch("*** Delete File: f\x85\n"),
        patch("*** Delete File: .\t/\rf\n"),
        patch("*** Delete File: link/../f\n"),
        patch("*** Add File:  ../../f\n+x\n"),
        patch("*** Add File: n\n+x\n *** Delete File: f\n"),
        patch("*** Add File: n\n+x\r*** Delete File: f\n"),
        patch(f"{UPDATE}@@\n-a\n*** End of File\n *** Delete File: f\n"),
        patch(f"{UPDATE}@@\n-a\n *** End Patch\n*** Delete File: f\n"),
        patch(f"{UPDATE} *** Move to: f\n@@\n-a\n"),
        patch(f"{UPDATE}*** End of File\n*** Move to: f\n@@\n-a\n"),
        patch("*** Add File: n\n") + patch("*** Delete File: f\n"),
    ],
)
def test_a_file_that_any_client_would_touch_is_named(text, dialect):
    assert "f" in event_of(text, dialect).named_files


def test_a_file_that_only_another_client_finds_has_no_known_result():
    text = patch("*** Add File: n\n+x\r*** Delete File: f\n")
    assert parse_patch(text, COPILOT).parts == (WriteFile("n", "x\n"), DeleteFile("f"))
    assert parse_patch(text, CODEX).parts == (WriteFile("n", "x\r*** Delete File: f\n"), EditFile("f"))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_header_among_a_hunks_lines_is_text(dialect):
    text = patch(f"{UPDATE}@@\n *** Delete File: f\n+*** Add File: g\n-*** Update File: h\n")
    assert event_of(text, dialect).named_files == ["a"]


def test_a_tilde_is_a_folders_name():
    assert parse_patch(patch("*** Delete File: ~/f\n")).parts == (DeleteFile("./~/f"),)


@pytest.mark.parametrize(
    ("old", "body", "new"),
    [
        (ABC, "@@\n a\n-b\n+B\n", "a\nB\nc\n"),
        ("abc\nb\n", "@@\n-b\n+B\n", "abc\nB\n"),
        ("x\nx\nx\n", "@@\n-x\n+A\n@@\n-x\n+B\n", "A\nB\nx\n"),
        ("x\nf\nx\n", "@@ f\n-x\n+X\n", "x\nf\nX\n"),
        (ABC, "@@\n+z\n@@\n-b\n+B\n", "a\nB\nc\nz\n"),
        (ABC, "@@\n-a\n+A\n\n", "A\nb\nc\n"),
        (ABC, "@@\n-a\n-b\n-c\n", ""),
        ("a\r\nb\r\n", "@@\n a\n-b\n+B\n", "a\nB\n"),
        (ABC, "@@\r\n a\r\n-b\r\n+B\r\n", "a\nB\nc\n"),
        ("\ufeffa\nb\n", "@@\n-b\n+B\n", "\ufeffa\nB\n"),
        ("\ufeffa\nb\na\n", "@@\n-a\n+A\n", UNKNOWN),
        ("a\rb\r", "@@\n+z\n", UNKNOWN),
        (ABC, "@@\n-q\n+B\n", UNKNOWN),
        (ABC, "@@ q\n-b\n+B\n", UNKNOWN),
        (ABC, "@@\n-c\n+C\n@@\n-a\n+A\n", UNKNOWN),
        (ABC, "@@\n+y\n@@\n c\n+z\n", UNKNOWN),
    ],
)
def test_where_the_clients_agree(lab, old, body, new):
    assert [result(lab, old, patch(UPDATE + body), dialect) for dialect in DIALECTS] == [new] * 3


@pytest.mark.parametrize(
    ("old", "body", "codex", "copilot", "opencode"),
    [
        ("a\nb", "@@\n-a\n+A\n", "A\nb\n", "A\nb", "A\nb\n"),
        ("a\n\n", "@@\n-a\n+A\n", "A\n\n", "A\n", "A\n"),
        ("a\n\n", "@@\n+z\n", "a\n\nz\n", "a\n\nz\n", "a\nz\n"),
        (ABC, "@@ a\n+z\n", f"{ABC}z\n", "a\nz\nb\nc\n", f"{ABC}z\n"),
        (ABC, "-b\n+B\n", "a\nB\nc\n", "a\nB\nc\n", ABC),
        ("x\nf\nx\n", "@@\n-x\n+X\n*** End of File\n", "x\nf\nX\n", "x\nf\nX\n", "X\nf\nx\n"),
        ("a\nb\na\n\nb\n", "@@\n a\n\n-b\n+B\n", "a\nb\na\n\nB\n", "a\nb\na\n\nB\n", "a\nB\na\n\nb\n"),
        ("  a \n  b\n", "@@\n a\n-b\n+B\n", "  a \nB\n", UNKNOWN, "a\nB\n"),
        ("  b\nb \nb\n", "@@\n-b\n+B\n", "  b\nb \nB\n", UNKNOWN, "  b\nb \nB\n"),
        ("a\u2014a\nb\n", "@@\n a-a\n-b\n+B\n", "a\u2014a\nB\n", UNKNOWN, "a-a\nB\n"),
        ("b \r\nb\r\n", "@@\n-b\n+B\n", "b \nB\n", UNKNOWN, "B\nb\n"),
        (ABC, f"@@\n-a\n+A\n{UPDATE}@@\n-c\n+C\n", "A\nb\nC\n", "A\nb\nC\n", "a\nb\nC\n"),
        (ABC, "*** Move to: a\n@@\n-a\n+A\n", "", "A\nb\nc\n", ""),
    ],
)
def test_where_the_clients_differ(lab, old, body, codex, copilot, opencode):
    found = [result(lab, old, patch(UPDATE + body), dialect) for dialect in (CODEX, COPILOT, OPENCODE)]
    assert found == [codex, copilot, opencode]


@pytest.mark.parametrize(
    ("body", "at_a", "at_m"),
    [
        ("*** Add File: a\n+x\n+\n", "x\n\n", ""),
        ("*** Delete File: a\n*** Add File: a\n", "", ""),
        ("*** Add File: m\n+x\n*** Update File: m\n@@\n-x\n+y\n", ABC, "y\n"),
        (f"{UPDATE}*** Move to: m\n", "", ABC),
        (f"{UPDATE}*** Move to: m\n@@\n-a\n+A\n*** Add File: a\n+x\n", "x\n", "A\nb\nc\n"),
        (f"{UPDATE}@@\n-a\n+A\n{UPDATE}*** Move to: m\n@@\n-c\n+C\n", "", "A\nb\nC\n"),
        (f"{UPDATE}*** Move to: m\n@@\n-c\n+C\n*** Update File: m\n@@\n-a\n+A\n", "", "A\nb\nC\n"),
        (f"{UPDATE}*** Move to: m\n@@\n-q\n", "", UNKNOWN),
    ],
)
def test_parts_build_on_each_other(lab, body, at_a, at_m):
    assert [result(lab, ABC, patch(body), CODEX, name) for name in "am"] == [at_a, at_m]


def test_a_diff_of_two_texts_leads_from_one_to_the_other(lab):
    chance = random.Random(1)
    for _ in range(50):
        old = [f"line {number}\n" for number in range(40)]
        new = [chance.choices([line, "", f"{line}new\n"], [8, 1, 1])[0] for line in old]
        lines = list(unified_diff(old, "".join(new).splitlines(keepends=True), n=1))[2:]
        text = patch(UPDATE + "".join("@@\n" if line.startswith("@@") else line for line in lines))
        assert {result(lab, "".join(old), text, dialect) for dialect in DIALECTS} == {"".join(new)}
