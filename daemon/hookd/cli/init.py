from pathlib import Path

import click

from hookd import clients, config
from hookd.cli.here import Here
from hookd.cli.output import print_line
from hookd.host.saving import write_atomically
from hookd.model.places import PROFILE_NAME

PROFILE_MODE = 0o644


def template() -> bytes:
    common = Path(config.__file__).with_name("template.toml").read_bytes()
    return common + b"\n" + clients.installer_of().profile_template()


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
