"""Cursor, which runs the entries in Claude Code's settings and so needs no installer."""
