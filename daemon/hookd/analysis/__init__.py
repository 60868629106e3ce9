"""What a call would lose, what is in a source file, and what is a secret."""
