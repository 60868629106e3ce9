"""What became of a ledger entry. These lines have a file of their own, so that the ledger stays one line a finding."""

from enum import StrEnum

from msgspec import Struct

FORMAT_VERSION = 1
FILE_NAME = "outcomes.jsonl"
# A line here is a tenth the size of the ledger's, so it outlasts its entry.
ROTATE_BYTES = 2 << 20


class Result(StrEnum):
    COMPLIED = "complied"
    RETRIED = "retried"
    REROUTED = "rerouted"
    ALLOWED = "allowed"
    DECLINED = "declined"


class OutcomeRecord(Struct, omit_defaults=True, gc=False):
    """For each field, an entry's last line wins."""

    v: int
    id: str
    outcome: Result | None = None
    mistake: bool | None = None
