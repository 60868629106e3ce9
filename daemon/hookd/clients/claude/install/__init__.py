"""Claude Code's part in `hookd install` and `hookd uninstall`."""
