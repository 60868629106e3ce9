"""The script that a client runs for each event. Standard library only."""
