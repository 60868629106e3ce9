"""The tables of a new profile, and their text."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field

import tomlkit

from hookd.config.document import read_document
from hookd.model.text import printable

WIDTH = 110


@dataclass
class Table:
    header: str  # such as `[[frozen]]`
    about: str
    lists: dict[str, list[str]] = field(default_factory=dict)
    values: dict[str, str | bool] = field(default_factory=dict)
    why_off: str = ""  # if set, the table is written as a comment

    @property
    def rule(self) -> str:
        """What its findings are called."""
        return str(self.values.get("name", self.header.strip("[]").partition(".")[0]))

    @property
    def paths(self) -> list[str]:
        return self.lists.get("paths", [])

    @property
    def is_sound(self) -> bool:
        return not read_document(self.code().encode(errors="surrogatepass"), is_user=False).faults

    def code(self) -> str:
        document = tomlkit.document()
        for key, words in self.lists.items():
            if words:
                array = tomlkit.item(list(dict.fromkeys(words)))
                document[key] = array.multiline(len(key + array.as_string()) > WIDTH)
        document.update(self.values)
        return f"{self.header}\n{tomlkit.dumps(document)}"

    def text(self) -> str:
        note = f"{self.about}. Left off: {self.why_off}." if self.why_off else f"{self.about}."
        comment = "".join(f"# {line}\n" for line in textwrap.wrap(printable(note), WIDTH))
        return comment + (textwrap.indent(self.code(), "# ") if self.why_off else self.code())


def text_of(tables: Iterable[Table]) -> str:
    return "\n".join(table.text() for table in tables)


def frozen(about: str, paths: Iterable[str], reason: str, writers: Iterable[str] = ()) -> Table:
    return Table("[[frozen]]", about, {"paths": list(paths), "writers": list(writers)}, {"reason": reason})
