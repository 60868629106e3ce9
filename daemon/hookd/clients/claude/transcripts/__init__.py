"""What Claude Code has written down of its sessions."""
