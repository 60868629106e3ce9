"""One pass over the ledgers, into a tree of folders for each rule. Memory depends on the limits here, not on length."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from datetime import UTC, datetime, time

import msgspec

from hookd.reports.ledgers import Filter, Ledgers, Source
from hookd.reports.rows import BY_A_PERSON, Row, in_project
from hookd.reports.times import NO_TIME, moment_of

WEEKS = 8
EXAMPLES = 3
MAX_RULES = 500
MAX_FOLDERS = 10_000
MAX_SUBFOLDERS = 1000
MAX_DEPTH = 16
MAX_REMEMBERED = 30_000
DECISIONS = ("deny", "ask", "warn", "allowed", "paused")
OTHER = "other"
MISTAKE = "mistake"
NEVER = 10**7  # days ago

# A folder has a count for each decision and week, and one more for each decision at any earlier time.
_COLUMNS: dict[str | None, int] = {name: place * (WEEKS + 1) for place, name in enumerate((*DECISIONS, OTHER))}


class Folder:
    """The counts of the findings directly in one folder. A file at the project's root is a folder of its own."""

    __slots__ = ("below", "counts", "days", "latest", "outcome_counts", "prefix", "project")

    def __init__(self, prefix: str, project: str, days: defaultdict[int, int]) -> None:
        self.prefix = prefix
        self.project = project
        self.days = days  # of the whole rule, by days ago
        self.below: dict[str, Folder] = {}
        self.counts = [0] * (len(_COLUMNS) * (WEEKS + 1))
        self.outcome_counts: defaultdict[str, int] = defaultdict(int)  # by outcome, or `MISTAKE`
        self.latest: deque[bytes] = deque(maxlen=EXAMPLES)  # packed, since one old object is freed faster than twelve

    def by_week(self) -> Iterator[tuple[str, list[int]]]:
        """For each decision that occurs: this week's count first, and last that of all earlier times."""
        for decision, start in _COLUMNS.items():
            if any(counts := self.counts[start : start + WEEKS + 1]):
                yield decision or OTHER, counts

    def examples(self) -> Iterator[Row]:
        return (msgspec.msgpack.decode(packed, type=Row) for packed in reversed(self.latest))

    def walk(self) -> Iterator["Folder"]:
        yield self
        for folder in self.below.values():
            yield from folder.walk()


class Tally:
    def __init__(self, ledgers: Ledgers, wanted: Filter, now: float) -> None:
        self.ledgers = ledgers
        self.end_of_today = datetime.combine(datetime.fromtimestamp(now, UTC), time.max, UTC)
        self.trees: dict[tuple[str, str], Folder] = {}  # by rule and project
        self.by_a_person: Counter[str] = Counter()
        self.clients: defaultdict[str | None, int] = defaultdict(int)
        self.is_coarse = False  # some findings are counted in a folder above their own
        self._folders = 0
        for source in ledgers.sources:
            self._add(source, wanted)

    def _add(self, source: Source, wanted: Filter) -> None:
        """Count one ledger. The loop runs once a line, so it makes as few calls as it can."""
        outcomes, mistakes = self.ledgers.outcomes_and_mistakes
        end_of_today, other = self.end_of_today, _COLUMNS[OTHER]
        parse, pack = datetime.fromisoformat, msgspec.msgpack.Encoder().encode
        known: dict[tuple[str | None, ...], Folder] = {}
        for row in self.ledgers.rows(source, wanted):
            if row.decision in BY_A_PERSON:
                self.by_a_person[row.decision] += 1
                continue
            if not (row.rule or row.decision):
                self.ledgers.skipped["unreadable"] += 1
                continue
            self.clients[row.sender] += 1
            key = (row.rule, row.project, (row.path or "").rpartition("/")[0])
            folder = known.get(key)
            if folder is None:
                folder, is_for_siblings = self._folder_of(row, source)
                if is_for_siblings and len(known) < MAX_REMEMBERED:
                    known[key] = folder
            try:
                days_ago = (end_of_today - parse(row.time or "")).days
            except (ValueError, TypeError):
                days_ago = self._days_ago(row.time)
            folder.days[days_ago] += 1
            weeks_ago = days_ago // 7
            if not 0 <= weeks_ago <= WEEKS:
                weeks_ago = 0 if weeks_ago < 0 else WEEKS
            folder.counts[weeks_ago + _COLUMNS.get(row.decision, other)] += 1
            if row.id in outcomes:
                folder.outcome_counts[outcomes[row.id]] += 1
            if row.id in mistakes:
                folder.outcome_counts[MISTAKE] += 1
            folder.latest.append(pack(row))

    def _days_ago(self, stamp: str | None) -> int:
        """The age of a time that has no offset, or is missing."""
        moment = moment_of(stamp)
        return NEVER if moment == NO_TIME else (self.end_of_today - datetime.fromtimestamp(moment, UTC)).days

    def _folder_of(self, row: Row, source: Source) -> tuple[Folder, bool]:
        """The folder that counts the row, and whether the files beside the row's file count there too."""
        project = (row.project or source.project) if self.ledgers.everywhere else source.project
        key = (row.rule or OTHER, project if self.ledgers.everywhere else "")
        if key not in self.trees and len(self.trees) >= MAX_RULES:
            key = (OTHER, "")
            self.is_coarse = True
        if key not in self.trees:
            self.trees[key] = Folder("", project, defaultdict(int))
        folder = self.trees[key]
        path = in_project(row.path, row.project, source.project) if row.path else ""
        above = path.rpartition("/")[0]
        names = (above or path).split("/", MAX_DEPTH)[:MAX_DEPTH] if path else []
        if path.startswith("/"):
            names[:2] = ["/".join(names[:2])]
        for name in names:
            if name not in folder.below:
                if self._folders >= MAX_FOLDERS or len(folder.below) >= MAX_SUBFOLDERS:
                    self.is_coarse = True
                    break
                self._folders += 1
                folder.below[name] = Folder(f"{folder.prefix}/{name}" if folder.prefix else name, project, folder.days)
            folder = folder.below[name]
        return folder, bool(above)
