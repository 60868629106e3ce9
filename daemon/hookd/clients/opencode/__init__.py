"""OpenCode, which has no hook commands: a plug-in of hookd's sends its events."""
