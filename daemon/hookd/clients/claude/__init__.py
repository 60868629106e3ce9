"""Claude Code: its events, its replies and its transcripts. No other layer knows their shapes."""
