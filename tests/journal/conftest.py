import pytest

# These test what becomes of a record, which is the same however the changes were found.
SCANNED_ONLY_WITH_LONG = (
    "test_ageing",
    "test_changes_and_diff",
    "test_coming_back",
    "test_forget",
    "test_lost_work",
    "test_session_page",
    "test_space",
    "test_undo",
    "test_undo_checkouts",
    "test_undo_killed",
    "test_unheld",
    "test_unused_copies",
)


@pytest.fixture(params=["watch", "scan"])
def lab(lab, request):
    """Every test of the journal runs with inotify, and with the scan that macOS has in its place."""
    lab.is_watched = request.param == "watch"
    if not lab.is_watched and request.path.stem in SCANNED_ONLY_WITH_LONG:
        request.getfixturevalue("long")
    lab.user_settings = f"[journal]\nwatch = {str(lab.is_watched).lower()}\n"
    lab.write("../.config/hookd/config.toml", lab.user_settings)
    return lab
