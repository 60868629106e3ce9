import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookd.analysis.content import grammars
from hookd.analysis.content.languages import Language
from tests.support.content import UNLIMITED

LINES = {
    Language.PYTHON: ["x = 'é'", "# a", '"""', "if a:\n    b", "    c", "try: a\nexcept: pass", ""],
    Language.TSX: ["x = 'é'", "// a", "/*", "*/", "`", "try {} catch {}", "(<a>b</a>)", ""],
}


def outline(node):
    return node.type, node.byte_range, node.start_point[0], [outline(child) for child in node.children]


@pytest.mark.parametrize("language", LINES)
@given(data=st.data())
def test_a_tree_does_not_depend_on_what_was_parsed_before(language, data):
    lines = st.lists(st.sampled_from(LINES[language]), max_size=3)
    steady = [f"a{number}" for number in range(20)]
    old, new = ("\n".join(data.draw(lines) + steady + data.draw(lines) + steady + data.draw(lines)) for _ in range(2))
    grammars.latest.clear()
    fresh = outline(grammars.Tree(language, new, UNLIMITED).root)
    grammars.Tree(language, old, UNLIMITED)
    assert outline(grammars.Tree(language, new, UNLIMITED).root) == fresh
