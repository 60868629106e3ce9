import pytest


@pytest.fixture(params=["watch", "scan"])
def lab(lab, request):
    """Every test of the journal runs with inotify, and with the scan that macOS has in its place."""
    lab.is_watched = request.param == "watch"
    lab.user_settings = f"[journal]\nwatch = {str(lab.is_watched).lower()}\n"
    lab.write("../.config/hookd/config.toml", lab.user_settings)
    return lab
