"""The parts and literal values of words, which an outline leaves out."""

import pytest

from hookd.shell.syntax import parse
from hookd.shell.syntax.literals import plain_word
from hookd.shell.syntax.nodes import Parameter, Text
from tests.shell.syntax.outline import hookd_outline


def word(source):
    _, only = parse(f"echo {source}").words
    only = plain_word(only) if isinstance(only, str) else only
    assert only.source == source
    return only


@pytest.mark.parametrize(
    "source",
    [
        "[",
        "]",
        "[]",
        "a[",
        "{}",
        "a{b}",
        "{a,b",
        "{a..3}",
        "HEAD~2",
        "@{u}",
        "@{1}..@{2}",
        "--to=~/x",
        "a:~",
        "a#b",
        "$",
    ],
)
def test_a_word_that_only_looks_special_is_literal(source):
    assert word(source).literal == source


@pytest.mark.parametrize(
    "source",
    ["~", "~/x", "of=~/x", "a=b:~", "*", "a?", "[ab]", "['a']", "{a,b}", "{,}", "{'a',b}", "{1..9..2}", "@(a)", '"$a"'],
)
def test_a_word_that_can_expand_is_not(source):
    assert word(source).literal is None


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("'*'", "*"),
        (r"\~", "~"),
        ("''~", "~"),
        ("{a','b}", "{a,b}"),
        (r'"a\|b\\"', "a\\|b\\"),
        ("a\\\nb", "ab"),
        ("'a\\\nb'", "a\\\nb"),
        ("a\u00a0b", "a\u00a0b"),
        (r"$'\x72\155\u00e9\xc3\xa9\n\e\cA\'\q'", "rméé\n\x1b\x01'\\q"),
        (r"$'a\0b'c", "ac"),
        ("\"$'a'\"", "$'a'"),
    ],
)
def test_quotes_are_removed(source, value):
    assert word(source).literal == value


@pytest.mark.parametrize(("source", "value"), [("a=b:~/c", None), ("a=~", None), ("a=b~", "b~"), ("a=", "")])
def test_tildes_in_an_assigned_value(source, value):
    assert parse(source).assignments[0].value.literal == value


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ('""', [Text("", True)]),
        ("a'b'\"c\"\\de", [Text("a", False), Text("bcd", True), Text("e", False)]),
        ('"$a"', [Parameter("a", True)]),
        ("@(a|b c)", [Text("@(a|b c)", False)]),
    ],
)
def test_parts(source, parts):
    assert list(word(source).parts) == parts


@pytest.mark.parametrize(
    ("source", "fields"),
    [
        ("${#}", ("", "#", None, "", None, None)),
        ("${##}", ("#", "#", None, "", None, None)),
        ("${#-0}", ("", "#", None, "-", "0", None)),
        ("${!a[@]}", ("!", "a", "@", "", None, None)),
        ("${!a*}", ("!", "a", None, "*", "", None)),
        ("${a:-b c}", ("", "a", None, ":-", "b c", None)),
        ("${a: -1:2}", ("", "a", None, ":", " -1", "2")),
        ("${a/#b}", ("", "a", None, "/#", "b", None)),
        ("${a////_}", ("", "a", None, "//", "/", "_")),
        ("${a/b/c/d}", ("", "a", None, "/", "b", "c/d")),
        ("${a@Q}", ("", "a", None, "@", "Q", None)),
    ],
)
def test_parameter_fields(source, fields):
    (part,) = word(source).parts
    index, operand, second = (field and field.source for field in (part.index, part.operand, part.second))
    assert (part.prefix, part.name, index, part.operator, operand, second) == fields


@pytest.mark.parametrize(
    ("source", "quoted"), [('"${a%*}"', False), ('"${a/*/b}"', False), ("${a:-*}", False), ('"${a:-*}"', True)]
)
def test_a_pattern_stays_a_pattern_in_double_quotes(source, quoted):
    assert word(source).parts[0].operand.parts == (Text("*", quoted),)


def test_a_condition_keeps_its_words_in_order():
    words = parse("[[ ! (a<b) && c =~ (d e)|f ]]").words
    assert [word.source for word in words] == ["!", "(", "a", "<", "b", ")", "&&", "c", "=~", "(d e)|f"]


@pytest.mark.parametrize(
    ("source", "outline"),
    [
        ("a ${(f)b} ${=c} ${~d}", "run<a opaque<> opaque<> opaque<>>"),
        ('a ${(f)"$(b)"}', "run<a opaque<run<b>>>"),
        ("a *(.) b/*.c(om[1,3]) *.(d|e) *(f)", "run<a *opaque<> b/*.copaque<> *.opaque<> *(f)>"),
        ("a =(b)", "run<a <(<run<b>>>"),
        ("a >! b >>! c", "run<a>>|<b>>><c>"),
        ("a >!", "run<a>><!>"),
        ("a &| b &!", "list<background<run<a>> background<run<b>>>"),
        ("for x (a b) c $x; d", "list<for<x in<a b> run<c $<x>>> run<d>>"),
        ("for x (a); do b; done", "for<x in<a> run<b>>"),
    ],
)
def test_zsh_spellings(source, outline):
    assert hookd_outline(source) == outline
