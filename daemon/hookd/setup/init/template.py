"""What a new profile starts out as."""

from pathlib import Path

from hookd import clients, config

PROFILE_MODE = 0o644


def template(tables: str | None = None) -> bytes:
    """A new profile. `tables` take the place of its empty `[frozen]`."""
    opening, frozen, *rest = Path(config.__file__).with_name("template.toml").read_text("utf-8").split("\n\n")
    common = "\n\n".join([opening, tables.rstrip() if tables else frozen, *rest])
    return common.encode() + b"\n" + clients.extras().profile_template()
