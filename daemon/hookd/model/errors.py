class HookdError(Exception):
    """A failure that the user can mend. Its text names the cause in a line or two."""
