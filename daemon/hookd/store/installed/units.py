"""The names and the place of hookd's systemd user units."""

from pathlib import Path

from hookd.model.places import Places

SOCKET = "hookd.socket"
SERVICE = "hookd.service"


def unit_folder(places: Places) -> Path:
    return Path(places.config).parent / "systemd/user"
