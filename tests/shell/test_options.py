import pytest

from hookd.shell.options import Options

SPEC = "n,quiet e,expression= i,in-place=? arg=2"


@pytest.mark.parametrize(
    ("words", "given", "operands"),
    [
        ("-ne a b", {"n": [], "e": ["a"]}, "b"),
        ("b -ea --expression=c --expr d", {"e": ["a", "c", "d"]}, "b"),
        ("-ni.bak a", {"n": [], "i": [".bak"]}, "a"),
        ("--in-place a", {"i": []}, "a"),
        ("--arg k v - -x", {"arg": ["k", "v"], "x": []}, "-"),
        ("--arg k", {"arg": ["k"]}, ""),
        ("a -- -n", {}, "a -n"),
        ("-e", {"e": []}, ""),
    ],
)
def test_gnu_style(words, given, operands):
    parsed = Options(SPEC).parse(words.split())
    assert (parsed.given, parsed.operands) == (given, operands.split())


def test_a_wrappers_options_end_at_its_first_operand():
    assert Options(SPEC, in_order=True).parse(["-n", "rm", "-e", "x"]).operands == ["rm", "-e", "x"]


def test_go_style():
    assert Options("run=", single_dash=True).parse(["-run", "X", "-race"]).given == {"run": ["X"], "race": []}


def test_the_order_of_options_and_operands_is_kept():
    parsed = Options(SPEC).parse(["-nn", "a", "-eb", "--", "-c"])
    assert parsed.sequence == [("n", ""), ("n", ""), (None, "a"), ("e", "b"), (None, "-c")]
    assert (parsed.count("n"), parsed.split_at_dashes()) == (2, (["a"], ["-c"]))
