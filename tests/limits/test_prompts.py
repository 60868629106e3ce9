from tests.support.attended import APPROVING_HOOK, edit_profile, play, session
from tests.support.guard import is_frozen


def test_a_yes_from_a_hook_outside_the_settings_files_counts_as_yours(long, live):
    with session(live, "acceptEdits", "--settings", APPROVING_HOOK) as terminal:
        play(terminal, edit_profile(live))
    assert not is_frozen(live)
