"""A profile that was written by a released manual keeps loading."""

import re

import pytest

from hookd.config.document import read_document
from tests.support.lab import CASES

PROFILES = dict(re.findall(r"^#: (.*?)\n(.*?)(?=^#: |\Z)", (CASES / "released-profiles.txt").read_text(), re.M | re.S))


def test_none_is_missing():
    assert len(PROFILES) == 25


@pytest.mark.parametrize("is_user", [False, True], ids=["profile", "user-settings"])
@pytest.mark.parametrize("origin", PROFILES)
def test_it_loads_with_every_table(origin, is_user):
    document = read_document(PROFILES[origin].encode(), is_user=is_user)
    assert not document.faults
    assert document.tables or document.examples.stop
