"""The garbage collector in a process that judges many calls."""

import gc

# Python's 700 is less than one script's tree, which reference counts free a moment later.
ALLOCATIONS_BETWEEN_COLLECTIONS = 5000


def collect_sparingly() -> None:
    """Call this once the imports are done, so that no collection walks what they made."""
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    gc.enable()
