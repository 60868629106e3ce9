"""Claude Code's part in `hookd doctor`."""
