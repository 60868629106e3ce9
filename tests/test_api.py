import re
from pathlib import Path

from hookd import api

MANUAL = Path(__file__).parent.parent / "docs/writing-a-policy.md"


def test_the_manual_lists_exactly_the_public_names():
    section = MANUAL.read_text().split("## The names in `hookd.api`")[1].split("\n## ")[0]
    assert sorted(re.findall(r"`(\w+)`", section)) == sorted(api.__all__)


def test_nothing_else_can_be_imported_from_the_api():
    assert {name for name in vars(api) if not name.startswith("_")} == set(api.__all__)
