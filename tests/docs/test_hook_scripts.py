"""The tables that the skill and the page on hook scripts teach pass their own examples."""

import pytest

from tests.docs.pages import blocks


@pytest.mark.parametrize("page", ["docs/hook-scripts.md", "daemon/hookd/clients/claude/install/SKILL.md"])
def test_hookd_test_accepts_the_profile(lab, page):
    (profile,) = blocks(page, "toml")
    lab.write(".hookd.toml", profile)
    lab.write("src/api/generated/client.ts", "export {}\n")
    lab.write("package.json", '{"scripts": {"api:generate": "echo x > src/api/generated/client.ts"}}')
    lab.bash("git switch -qc topic && git remote add origin ../origin")
    done = lab.run("test")
    assert done.returncode == 0, done.stdout
