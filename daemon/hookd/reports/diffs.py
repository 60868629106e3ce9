"""A proposed change of settings, as a diff. Nothing here writes."""

import difflib
from typing import Any

from tomlkit.exceptions import TOMLKitError

from hookd.config.document import MAX_BYTES, read_document
from hookd.config.editing import Draft
from hookd.host import Host
from hookd.model.paths import child
from hookd.model.places import PROFILE_NAME
from hookd.reports.rows import clean


def profile_diff(host: Host, project: str, table: str, values: dict[str, Any], folder: str = "") -> str | None:
    """The diff that sets `values` in a table of the profile in `folder`, extending any list.

    None if that would change nothing or add a fault.
    """
    name = f"{folder}/{PROFILE_NAME}".lstrip("/")
    content = host.files.read_bytes(child(project, name), MAX_BYTES)
    old = (content or b"").decode("utf-8-sig", "replace")
    try:
        draft = Draft(old.encode())
        _put(draft, table, values)
    except (TOMLKitError, TypeError, AttributeError):
        return None
    new = draft.content.decode()
    if new == old or _faults(new) > _faults(old):
        return None
    names = ("/dev/null" if content is None else f"a/{name}", f"b/{name}")
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), *names, n=2, lineterm="")
    return "".join(f"{clean(line)}\n" for line in lines)


def _put(draft: Draft, table: str, values: dict[str, Any]) -> None:
    if "name" in values:
        draft.add_table(table).update(values)
        return
    settings = draft.plain_table(table)
    for key, value in values.items():
        if isinstance(value, list) and key in settings:
            settings[key].extend(item for item in value if item not in settings[key])
        else:
            settings[key] = value


def _faults(text: str) -> int:
    return len(read_document(text.encode(), is_user=False).faults)
