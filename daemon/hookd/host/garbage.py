"""The garbage collector in a process that judges many calls."""

import gc

# Python's 700 is less than one script's tree, which reference counts free a moment later.
ALLOCATIONS_BETWEEN_COLLECTIONS = 5000


def collect_sparingly() -> None:
    """Call this once the imports are done, so that no collection walks what they made."""
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    gc.enable()


def collect_survivors() -> None:
    """What was still in use at a collection waits for a full one, which that threshold makes rare."""
    if any(gc.get_count()[1:]):
        gc.collect()
