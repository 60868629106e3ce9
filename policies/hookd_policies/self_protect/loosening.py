"""Whether a new text of a profile, or of the user settings, lets more through than what is in force."""

from collections.abc import Iterator, Sequence

from hookd.config.compare import loosenings
from hookd.config.document import MAX_BYTES, Document, read_document
from hookd.config.layers import Layer
from hookd.config.plugins import plugins_beside
from hookd.config.records import load_last_good
from hookd.config.schema import allows_more
from hookd.host import Host
from hookd.model.paths import child, is_within, parent
from hookd.model.places import LOCAL_PROFILE_NAME


def loosened_by(text: str, path: str, layers: Sequence[Layer], host: Host) -> list[str]:
    """Each way in which `text` is looser than the file at `path` is now, or than the layers around it."""
    old = next((layer.document for layer in reversed(layers) if layer.path == path), Document())
    new = parse(text, path, host)
    if new is None:
        return [f"it is over {MAX_BYTES >> 10} KB"]
    not_outer = (path, child(parent(path), LOCAL_PROFILE_NAME))
    outer = [layer for layer in layers if layer.path not in not_outer and is_within(parent(path), layer.root or "/")]
    is_user = path == host.places.user_settings
    found = loosenings(old, new)
    if found or is_user:
        return found
    return list(_new_relaxations(old, new, outer))


def loosened_since(old_text: str, path: str, host: Host) -> list[str]:
    """Each way in which the file on disk is looser than an earlier text of it."""
    real = host.files.resolve(path)
    if not host.files.exists(real):
        return ["it is gone"]
    text = host.files.read_text(real)
    old = parse(old_text, path, host)
    new = None if text is None else parse(text, path, host)
    return ["it cannot be read"] if new is None else loosenings(old or Document(), new)


def text_in_force(text: str, path: str, host: Host) -> str:
    """The text that would apply: `text` itself, or the file's last good version if `text` is faulty."""
    document = parse(text, path, host)
    last_good = load_last_good(host.places, path) if document is None or document.faults else None
    return text if last_good is None else last_good.decode()


def parse(text: str, path: str, host: Host) -> Document | None:
    """None for a text that is too long."""
    content = text.encode(errors="surrogatepass")
    if len(content) > MAX_BYTES:
        return None
    host.budget.before_processing(len(content))
    return read_document(content, is_user=path == host.places.user_settings, plugins=plugins_beside(path, host.files))


def _new_relaxations(old: Document, new: Document, outer: Sequence[Layer]) -> Iterator[str]:
    had = {table.name for table in old.tables}
    around = {table.name: table.settings for layer in outer for table in layer.document.tables}
    for table in new.tables:
        # With paths of its own, a table that guards files makes exceptions only to itself.
        is_self_contained = table.policy.is_array or (table.policy.guards_files and table.settings.patterns())
        if table.name in around and table.name not in had and not is_self_contained:
            for field in table.relaxable_values:
                if allows_more(type(table.settings), field, getattr(around[table.name], field), table.written[field]):
                    yield f"[{table.name}] `{field.replace('_', '-')}` relaxes an outer rule"
