"""Which folders hold a project's ledger."""

from hookd.host import Host
from hookd.model.paths import child
from hookd.store.installed.own import Part
from hookd.store.ledger import FILE_NAME, PROJECT_FOLDER


def ledger_in(folder: str, host: Host) -> Part | None:
    """The ledger folder of this project, made or yet to be made. Other tools use the same name for theirs."""
    path = child(folder, PROJECT_FOLDER)
    is_reserved = host.has_profile(folder) and not host.files.entries(path)
    return Part(path, "ledger") if is_reserved or host.files.exists(child(path, FILE_NAME)) else None


def ledger_at(path: str, host: Host) -> Part | None:
    folder, found, _ = f"{path}/".partition(f"/{PROJECT_FOLDER}/")
    return ledger_in(folder or "/", host) if found else None
