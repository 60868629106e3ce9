"""Putting hookd in place on a machine, and taking it away again."""
