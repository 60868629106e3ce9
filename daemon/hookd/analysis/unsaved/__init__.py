"""The work that a shell command puts at risk: what neither git nor a rebuild would bring back."""
