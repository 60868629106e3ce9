"""A shell command's shape: what is known to be harmless stays, and whatever could be a credential is masked.

`shell` walks the syntax tree, `arguments` judges one program's words with the knowledge in `programs.toml`, and
`values` masks inside one word. `quotes` takes what was masked out of the messages that quote it. Nothing here does I/O
beyond reading that table, and the cost is bounded by `MAX_CHARACTERS`.

`output` masks what a tool returns, with the same `formats` and with the values that `dotenv` finds.
"""

from hookd.analysis.redaction.quotes import (
    Shape,
    label_of,
    mask_cause,
    mask_stored,
    shape_of,
    shape_of_call,
    stored_message,
    without_values,
)
from hookd.analysis.redaction.shell import MAX_CHARACTERS

__all__ = [
    "MAX_CHARACTERS",
    "Shape",
    "label_of",
    "mask_cause",
    "mask_stored",
    "shape_of",
    "shape_of_call",
    "stored_message",
    "without_values",
]
