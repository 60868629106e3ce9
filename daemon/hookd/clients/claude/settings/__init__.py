"""Claude Code's settings files: where they are, hookd's entries in them, and what switches those off."""
