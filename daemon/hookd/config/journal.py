"""The `[journal]` table of the user settings."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from hookd.config.schema import Settings

if TYPE_CHECKING:
    from hookd.config.layers import Layer

Amount = Annotated[float, Meta(ge=0)]
MEGABYTE = 1 << 20


class JournalSettings(Settings, frozen=True):
    watch: bool = True
    max_mb: Amount = 1024
    max_days: Amount = 14
    max_file_mb: Amount = 32
    max_links_mb: Amount = 1024

    @property
    def max_bytes(self) -> float:
        return self.max_mb * MEGABYTE

    @property
    def max_seconds(self) -> float:
        return self.max_days * 24 * 3600

    def summary(self) -> None:
        return None


DEFAULTS = JournalSettings()


def journal_settings(layers: Iterable["Layer"]) -> JournalSettings:
    """A held version of the user settings comes first, and so wins."""
    for layer in layers:
        if layer.root is None:
            tables = (table.settings for table in layer.document.tables)
            return next((table for table in tables if isinstance(table, JournalSettings)), DEFAULTS)
    return DEFAULTS
