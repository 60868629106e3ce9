import pytest

from hookd.model.effects import Cause, FileEffect, Run


def changes(lab, command):
    return [effect for effect in lab.effects(command) if isinstance(effect, FileEffect) and effect.changes]


def runs(lab, command):
    return {effect.arguments[0]: effect for effect in lab.effects(command) if isinstance(effect, Run)}


def test_a_wrapper_and_what_it_wraps_are_one_step(lab):
    assert len({effect.step for effect in lab.effects("sudo nice rm notes.txt")}) == 1


def test_the_rounds_of_a_loop_are_one_step(lab):
    first, second = changes(lab, "for name in a b; do touch $name; done")
    assert first.step == second.step


def test_the_same_words_in_two_places_are_two_steps_of_one_group(lab):
    first, second, other = (change.step for change in changes(lab, "touch a; cd docs; touch a; touch b"))
    assert first.id != second.id
    assert first.group == second.group != other.group


def test_a_redirection_is_a_step_within_its_command(lab):
    write, echo = lab.effects("echo x > a")
    assert write.step != echo.step
    assert write.step.within == (echo.step.id,)


@pytest.mark.parametrize(
    ("command", "is_within"),
    [("cat <(curl x)", True), ('cat "$(echo "$(curl x)")"', True), ("curl x; cat 'curl x'", False)],
)
def test_a_substitution_is_within_the_step_whose_words_hold_it(lab, command, is_within):
    found = runs(lab, command)
    assert (found["cat"].step.id in found["curl"].step.within) == is_within


@pytest.mark.parametrize(
    ("command", "cause", "name"),
    [
        ("echo x 2>> a", Cause.OUTPUT_REDIRECTION, ""),
        ("gsed -i s/a/b/ notes.txt", Cause.PROGRAM, "sed"),
        ("git rm notes.txt", Cause.GIT, "git"),
        ("trash notes.txt", Cause.TRASH, "trash"),
    ],
)
def test_causes(lab, command, cause, name):
    assert {(change.cause, change.program_name) for change in changes(lab, command)} == {(cause, name)}


@pytest.mark.parametrize(("word", "is_spelled_out"), [("/opt/a", True), ("a", False), ("$d/a", False)])
def test_only_a_literal_absolute_path_is_spelled_out(lab, word, is_spelled_out):
    assert [change.spelled_out for change in changes(lab, f"d=/opt; touch {word}")] == [is_spelled_out]
