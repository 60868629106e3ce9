"""Whether a standard program is BSD's, as on macOS, or GNU's."""

import os
import shutil
import sys

IS_BSD = sys.platform.startswith(("darwin", "freebsd", "netbsd", "dragonfly"))


def is_bsd_program(program: str, search_path: str | None) -> bool:
    """Homebrew, MacPorts and Nix can put GNU's first on the path."""
    if not IS_BSD:
        return False
    found = shutil.which(program, path=search_path) or program
    return not any(mark in path for path in (found, os.path.realpath(found)) for mark in ("coreutils", "gnubin"))
