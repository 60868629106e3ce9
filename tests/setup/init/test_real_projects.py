"""With the profile that `init` writes, a project's routine passes and hand edits do not."""

import pytest

from tests.support.projects import GO_MODULE, MONOREPO, PYTHON_PACKAGE, start


@pytest.mark.parametrize("example", [MONOREPO, GO_MODULE, PYTHON_PACKAGE], ids=["pnpm", "go", "python"])
def test_the_routine_passes_and_hand_edits_are_refused(lab, example):
    start(lab, example.files)
    lab.run("init")
    lab.run("install")
    lab.call("true")  # is told that the linters wait for approval

    for command, script in example.steps.items():
        before, after = lab.call(command, does=script)
        assert before.outcome == "pass", (command, before.text)
        assert after.outcome == "pass", (command, after.text)

    for name, reason in example.frozen.items():
        write = lab.pre("Write", {"file_path": str(lab.project / name), "content": "x"})
        for reply in (write, lab.begin(f"echo x >> {name}")[0]):
            assert reply.outcome == "deny"
            assert [text for text in example.frozen.values() if text in reply.text] == [reason], reply.text

    for name in example.free:
        replies = lab.call(f"mkdir -p $(dirname {name}); echo >> {name}; echo >> {name}")
        assert not any("frozen" in reply.text for reply in replies), name
