"""How shell commands reach files, and the calls of the client's own tools that do the same."""
