import json

import pytest


def brief(lab, **fields):
    return "".join(lab.contexts(lab.event("SessionStart", **{"source": "startup"} | fields)))


@pytest.mark.parametrize("source", ["startup", "compact"])
def test_frozen_paths_come_first(lab, source):
    lab.write(lab.places.user_settings, '[[keep-text.entries]]\ntext = "Copyright"\n')
    assert brief(lab, source=source) == (
        "hookd enforces these rules. frozen: never change protected/, src/styles/tokens.css. "
        'keep-text: keep "Copyright".'
    )


def test_a_subfolder_is_told_where_the_paths_start(lab):
    assert "frozen: in ~/project, never change protected/" in brief(lab, cwd=f"{lab.project}/src")


@pytest.mark.parametrize(
    "profile", ["", '[frozen]\npaths = ["a"]\naction = "warn"', "[suggest]\n[worktree]\n[scoped-rules]", "[secrets]"]
)
def test_silent_without_a_refusing_rule(lab, profile):
    lab.write(".hookd.toml", profile)
    assert brief(lab) == ""


def test_it_can_be_turned_off(lab, served):
    served.trusted('[frozen]\npaths = ["a"]\n[brief]\naction = "off"')
    assert brief(lab) == ""


@pytest.mark.parametrize("name", ["gen/module{}.ts", "文書/設定{}.txt", "x" * 200 + "{}"], ids=["plain", "cjk", "long"])
def test_long_lists_are_cut_short(lab, name):
    names = [name.format(number) for number in range(100)]
    entries = "".join(f'[[keep-text.entries]]\ntext = "Text {number}"\n' for number in range(100))
    lab.write(".hookd.toml", f"[frozen]\npaths = {json.dumps(['a/', *names])}\n{entries}")
    text = brief(lab)
    assert len(text.encode()) <= 350
    assert "frozen: never change a/," in text
    assert "keep-text" in text
