"""Putting hookd on a machine, and checking that it works there."""
