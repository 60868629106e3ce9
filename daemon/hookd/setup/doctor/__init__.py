"""Whether the guard is live for a session that starts in this folder. No check changes a file."""
