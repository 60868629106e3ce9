"""The `/reflect` skill, among the user's own. It is hookd's for as long as it holds the mark."""

from contextlib import suppress
from pathlib import Path

from hookd.clients.claude.folders import config_folder
from hookd.host.saving import write_atomically
from hookd.model.errors import HookdError
from hookd.model.places import Places

MARK = b"Installed by `hookd reflect --install-skill`"
TEMPLATE = Path(__file__).with_name("SKILL.md")


def path(places: Places) -> Path:
    return Path(config_folder(places), "skills/reflect/SKILL.md")


def is_installed(places: Places) -> bool:
    return path(places).is_file() and MARK in path(places).read_bytes()


def install(places: Places) -> None:
    if path(places).exists() and not is_installed(places):
        raise HookdError(f"{path(places)} is a skill of your own. Move it away, and try again.")
    write_atomically(path(places), TEMPLATE.read_bytes(), 0o644)


def remove(places: Places) -> None:
    path(places).unlink()
    with suppress(OSError):  # The user has put other files beside it.
        path(places).parent.rmdir()
