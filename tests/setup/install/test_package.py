"""hookd as users get it: built, installed outside the checkout, upgraded and removed."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hookd.setup.install import calling
from tests.support.installed import installed_home
from tests.support.programs import require

CHECKOUT = Path(__file__).parents[3]
SOURCES = ("daemon", "policies", "shim", "systemd", "pyproject.toml", "README.md", "LICENSE", ".gitignore")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    require("uv")
    (tmp_path / "source").mkdir()
    run("cp", "-RP", *SOURCES, tmp_path / "source", cwd=CHECKOUT)
    run("uv", "venv", "--python", sys.executable, ".venv", cwd=tmp_path)
    return tmp_path / "source"


def pip(source, *arguments):
    run("uv", "pip", *arguments, "--python", ".venv", cwd=source.parent)
    return source.parent / ".venv/bin/hookd"


def test_a_wheel_works_until_it_is_removed(source):
    run("uv", "build", "--python", sys.executable, cwd=source)
    program = pip(source, "install", *source.glob("dist/*.whl"))
    shutil.rmtree(source)
    (site,) = source.parent.glob(".venv/lib/*/site-packages")
    assert {path.name for path in site.glob("hookd/setup/install/units/*")} == {"hookd.socket", "hookd.service"}
    assert not any((site / name).exists() for name in ("daemon", "policies", "shim", "systemd"))

    with installed_home(program) as home:
        assert home.send(home.frozen_write()).outcome == "deny"
        pip(source, "uninstall", "hookd")
        write = home.send(home.frozen_write())
        assert (write.outcome, home.pre("Read", {"file_path": "/etc/hosts"}).outcome) == ("ask", "note")
        assert "the daemon cannot start" in write.text
        shutil.rmtree(source.parent / ".venv")
        assert home.send(home.frozen_write()).outcome == "ask"


def test_a_git_url_works_and_its_daemon_gives_way_to_an_upgrade(long, source):
    require("git")

    def release(version):
        project = source / "pyproject.toml"
        project.write_text(re.sub(r'(?m)^version = ".*"', f'version = "{version}"', project.read_text()))
        git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
        for command in (["init"], ["add", "."], ["commit", "--no-verify", "-m", version]):
            run(*git, *command, cwd=source)
        return pip(source, "install", "--reinstall-package", "hookd", f"git+file://{source}")

    def running_version(home):
        return json.loads(calling.get(home.places, "/daemon"))["version"]

    with installed_home(release("1.0")) as home:
        assert running_version(home) == "1.0"
        release("2.0")
        assert home.send(home.frozen_write()).outcome == "deny"
        assert running_version(home) == "2.0"

        home.program = Path(sys.executable).with_name("hookd")
        home.run("install")
        assert running_version(home) == home.record.version != "2.0"
