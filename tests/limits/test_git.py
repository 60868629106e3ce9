"""What [git] does not stop."""

import pytest


@pytest.mark.parametrize(
    "command",
    ["git reset --soft HEAD~", "git switch missing; git commit -m x", "gh pr merge 1", "rm .git/hooks/pre-commit"],
)
def test_other_ways_round_the_git_policy(lab, command):
    def rules(command):
        return {finding.rule for finding in lab.findings("Bash", {"command": command})}

    lab.write(".hookd.toml", '[git]\nprotected-branches = ["main"]\nkeep-hooks = true\n')
    lab.write(".git/hooks/pre-commit")
    assert "git" in rules("git commit -m x")
    assert "git" not in rules(command)
