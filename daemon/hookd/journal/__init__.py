"""Compare the guarded files before and after a call."""
