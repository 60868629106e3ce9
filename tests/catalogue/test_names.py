import pytest

from hookd.catalogue.names import plain_name


@pytest.mark.parametrize(
    ("word", "name"),
    [("/usr/bin/python3.12", "python"), ("sqlite3", "sqlite3"), ("./base64", "base64"), (".", "."), ("pip@3", "pip@3")],
)
def test_a_version_goes_only_where_that_leaves_a_known_name(word, name):
    assert plain_name(word, {"python", "sqlite", "sqlite3", "pip", "."}) == name
