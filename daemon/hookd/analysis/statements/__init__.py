"""Find what destroys data in SQL, in other query languages and in inline code."""

from msgspec import Struct


class Statement(Struct, frozen=True):
    id: str  # of its kind, as `[destructive] allow` takes it
    summary: str  # its first words; never a value, which could be a secret
