import pytest

from hookd.shell.regexes import compile_posix, matchable


@pytest.mark.parametrize(
    ("pattern", "extended", "matches", "misses"),
    [
        ("a+", False, "a+", "aa"),
        (r"fn .*'a'\|b.c", False, "fn x'a'", "fn x'a'|b.c"),
        ("a|b.*", False, "a|bc", "a"),
        (r"a\|b", True, "a|b", "a"),
        ("a+", True, "aa", "a+"),
        (r"\(a\|b\)\{2\}", False, "ab", "a"),
        (r"\(a\)", True, "(a)", "a"),
        ("*a^$b", False, "*a^$b", "ab"),
        ("^*a$", False, "*a", "a"),
        (r"[]\[]", False, "\\", "a"),
        ("[^[:digit:]]", False, "a", "1"),
        ("a{,2}", True, "aa", "aaa"),
        (r"\<a\.\w", False, "a.b", "axb"),
    ],
)
def test_translation(pattern, extended, matches, misses):
    regex = compile_posix(pattern, extended=extended)
    assert regex.fullmatch(matches)
    assert not regex.fullmatch(misses)


@pytest.mark.parametrize("pattern", [r"\(a\)\1", r"\d", "[a", r"\(a", "a\uffff"])
def test_what_cannot_be_translated(pattern):
    assert compile_posix(pattern) is None


def test_each_undecodable_byte_stays_one_character():
    assert matchable(b"caf\xc3\xa9 \xe9\xff".decode(errors="surrogateescape")) == "café ??"
