import pytest

from hookd_policies.file_size.sections import largest_sections
from tests.support.content import UNLIMITED


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", "import a\n@b\ndef f(x):\n  1\nclass C:\n  1\n  2\n  3\n", [("class C", 5, 8), ("def f", 2, 4)]),
        ("A.java", "class A {\n" + "void f() {\n\n}\nint g() {\n\n\n}\n" + "}", [("int g", 5, 8), ("void f", 2, 4)]),
        ("a.md", "# A\n```\n# no\n```\n## B\n\ntext\n", [("# A", 1, 4), ("## B", 5, 7)]),
        ("a.css", ".a {\n  b: c;\n}\nd {}\n", [(".a", 1, 3)]),
        ("a.txt", "a\nb\nc\n", []),
    ],
)
def test_largest_sections(name, text, expected):
    assert largest_sections(name, text, UNLIMITED) == expected
