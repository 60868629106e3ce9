import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.installed import Home, scratch_home
from tests.support.lab import Lab, build_project
from tests.support.preloaded import preloaded_hookd
from tests.support.served import served  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

REAL_SETTINGS = (f"{Path.home()}/.claude", "/etc/claude-code")


def keep_out_of_real_settings(event, arguments):
    """A command under test, such as `find / -delete`, can make hookd look anywhere."""
    if event in ("open", "os.scandir", "os.listdir") and str(arguments[0]).startswith(REAL_SETTINGS):
        raise PermissionError(arguments[0])


sys.addaudithook(keep_out_of_real_settings)


def pytest_addoption(parser):
    parser.addoption(
        "--long", action="store_true", help="run many more cases, and start a new Python for every hookd command"
    )


@pytest.fixture
def long(request):
    """For a test that only `--long` runs."""
    if not request.config.getoption("--long"):
        pytest.skip("needs --long")


@pytest.fixture(scope="session")
def lab_template(tmp_path_factory):
    return build_project(tmp_path_factory.mktemp("template"))


@pytest.fixture(scope="session", autouse=True)
def stand_in(request):
    """With `--long` there is none, and every command starts an interpreter of its own."""
    with nullcontext() if request.config.getoption("--long") else preloaded_hookd() as words:
        Home.stand_in = words
        yield


@pytest.fixture
def lab(lab_template):
    """A fresh project in a throwaway home."""
    with scratch_home(Lab, template=lab_template) as home:
        yield home


@pytest.fixture
def live(lab):
    """The lab, with hookd installed and running."""
    lab.run("install")
    return lab
