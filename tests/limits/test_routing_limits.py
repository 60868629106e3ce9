"""What `route-tools` and `scoped-rules` cannot see."""

import pytest

from tests.policies.test_route_tools import findings
from tests.policies.test_scoped_rules import after, rule


@pytest.mark.parametrize("command", ['echo "$(cat src/app.py)"', 'while read l; do echo "$l"; done < src/app.py'])
def test_text_that_passes_through_a_variable_is_not_routed(lab, command):
    lab.write(".hookd.toml", "[route-tools]\n")
    assert "colour" in lab.bash(command)
    assert not findings(lab, command)


def test_no_rule_comes_for_a_file_that_neither_the_effects_nor_the_output_name(lab):
    command = "grep -rh colour src"
    lab.write(".hookd.toml", "[scoped-rules]\n")
    rule(lab)
    output = lab.bash(command)
    assert "print('colour')" in output
    assert not after(lab, command, output)
