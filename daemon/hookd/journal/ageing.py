"""How old a journal's calls are, by a count of seconds that no setting of the clock can move.

Time counts only as far as both the wall clock and the machine's uptime show it. So the hours in which the machine is
off do not count, while those in which it sleeps or the daemon is stopped do.
"""

import math
import sqlite3
import sys
import time
from collections.abc import Iterable

from hookd.journal.contents import Contents

CALLS_IN_A_BATCH = 100
# Both go on while the machine sleeps.
_UPTIME = time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC


def clocks() -> tuple[float, float]:
    return time.time(), time.clock_gettime(_UPTIME)


def advance(database: sqlite3.Connection) -> float:
    """Bring the journal's count up to date. Returns for how long it has had no call."""
    wall, uptime = clocks()
    (last_call,) = database.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = 'calls'").fetchone()
    seconds = last_used = 0.0
    if row := database.execute("SELECT * FROM clock ORDER BY rowid DESC LIMIT 1").fetchone():
        seconds, old_wall, old_uptime, old_last_call, last_used = row
        certainly_up = uptime - old_uptime if uptime >= old_uptime else uptime  # since a reboot
        seconds += max(0, min(wall - old_wall, certainly_up))
        last_used = last_used if last_call == old_last_call else seconds
    database.execute("INSERT INTO clock VALUES (?, ?, ?, ?, ?)", (seconds, wall, uptime, last_call, last_used))
    database.execute("INSERT OR IGNORE INTO ages SELECT number, ? FROM calls WHERE open IS NULL", (seconds,))
    return seconds - last_used


def expiry_time(database: sqlite3.Connection, max_seconds: float) -> float:
    """What the wall clock has stamped with an earlier time is past its age, however that clock was set since."""
    query = "SELECT MAX(rowid) FROM clock WHERE seconds < (SELECT MAX(seconds) FROM clock) - ?"
    (reading,) = database.execute(query, (max_seconds,)).fetchone()
    if reading is None:
        return -math.inf
    database.execute("DELETE FROM clock WHERE rowid < ?", (reading,))
    return float(database.execute("SELECT MIN(wall) FROM clock").fetchone()[0])


def expire_some(database: sqlite3.Connection, contents: Contents, max_seconds: float) -> bool:
    """Remove the oldest calls that are past their time. Says whether there were any."""
    query = "SELECT call FROM ages WHERE ended < (SELECT MAX(seconds) FROM clock) - ? ORDER BY call LIMIT ?"
    numbers = [number for (number,) in database.execute(query, (max_seconds, CALLS_IN_A_BATCH))]
    remove_calls(database, contents, numbers)
    return bool(numbers)


def remove_calls(database: sqlite3.Connection, contents: Contents, numbers: Iterable[int]) -> None:
    released = set()
    for number in numbers:
        rows = database.execute("SELECT before_content, after_content FROM changes WHERE call = ?", (number,))
        released |= {id_ for row in rows for id_ in row if id_}
        for table, column in (("changes", "call"), ("findings", "call"), ("ages", "call"), ("calls", "number")):
            database.execute(f"DELETE FROM {table} WHERE {column} = ?", (number,))
    contents.remove_unused(released)
