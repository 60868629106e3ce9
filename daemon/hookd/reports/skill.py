"""Put the `/reflect` skill among the user's own."""

from importlib.resources import files
from pathlib import Path

from hookd.common.errors import HookdError
from hookd.common.files import write_atomically
from hookd.common.places import Places

_OURS = b"Installed by `hookd reflect --install-skill`"


def install_skill(places: Places) -> Path:
    path = Path(places.claude, "skills", "reflect", "SKILL.md")
    if path.exists() and _OURS not in path.read_bytes():
        raise HookdError(f"{path} is a skill of your own. Move it away, and try again.")
    write_atomically(path, files("hookd.reports").joinpath("SKILL.md").read_bytes(), 0o644)
    return path
