"""Codex CLI: its events, its replies, its hook file and the trust that it asks for."""
