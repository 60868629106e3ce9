"""Where kept copies are, and how large they may be."""

from hookd.model.places import Places

MAX_FILE_BYTES = 32 << 20
MAX_CALL_BYTES = 256 << 20
MAX_CALL_FILES = 20_000
MAX_STORE_BYTES = 1 << 30
MAX_AGE_SECONDS = 14 * 24 * 3600


def copies_folder(places: Places) -> str:
    return f"{places.state}/copies"


def copy_path(places: Places, digest: str) -> str:
    """A copy is named by the SHA-256 of its content."""
    return f"{copies_folder(places)}/{digest}"
