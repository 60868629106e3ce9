"""The TOML files that ship beside the modules which give them meaning."""

import tomllib
from pathlib import Path
from typing import Any


def toml_beside(module_file: str) -> dict[str, Any]:
    return tomllib.loads(Path(module_file).with_suffix(".toml").read_text("utf-8"))
