"""One package for each coding agent: its events, replies, tools, settings, transcripts and installer."""
