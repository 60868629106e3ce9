from pathlib import Path

import click

from hookd import config
from hookd.cli.here import Here
from hookd.cli.output import print_line
from hookd.host.saving import write_atomically
from hookd.model.places import PROFILE_NAME

PROFILE_MODE = 0o644


def template() -> bytes:
    return Path(config.__file__).with_name("template.toml").read_bytes()


@click.command()
def init() -> None:
    """Write a commented profile in the current folder.

    \b
    Example:
      hookd init
    """
    profile = Path.cwd() / PROFILE_NAME
    if profile.exists():
        print_line(f"{profile} exists, and is left as it is.")
        return
    write_atomically(profile, template(), PROFILE_MODE)
    Here().remember_good_versions()
    print_line(f"Wrote {profile}. Next: hookd freeze PATH")
