import json
import subprocess
import sys

SCRIPT = """
import structlog
from hookd.model.places import Places
from hookd.server.log import configure

configure(Places.from_environment())
try:
    raise TypeError("a command's words")
except TypeError:
    structlog.get_logger().exception("it failed")
"""


def test_an_exception_is_logged_by_its_type_and_place_without_its_text(lab):
    subprocess.run([sys.executable, "-c", SCRIPT], env=lab.env, check=True)
    with open(f"{lab.places.state}/daemon.log") as log:
        assert json.load(log)["failure"] == "TypeError in <module>:8"
