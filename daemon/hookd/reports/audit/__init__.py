"""Past transcripts, replayed through the engine. Nothing here writes a file or runs a project's code."""
