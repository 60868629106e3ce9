"""Which folder's journal a call belongs to."""

from hookd.analysis.zones import Zones
from hookd.host import Host
from hookd.model.paths import child, is_within, parent
from hookd.model.places import PROFILE_NAME


def root_of(host: Host, session_project: str) -> str | None:
    """None in the home folder, above it, or in a system or temp folder: those are never covered as a whole."""
    zones = Zones(host, session_project)

    def is_project(folder: str | None) -> bool:
        return bool(
            folder and is_within(host.cwd, folder) and not zones.is_vital(folder) and folder not in zones.temp_folders
        )

    start = host.start_folder and host.files.resolve(host.start_folder)
    # The last is for a project below a home folder that is itself a checkout.
    candidates = (session_project, host.checkout_of(host.cwd), host.folder_with(PROFILE_NAME, host.cwd), start)
    root = next(filter(is_project, candidates), None)
    # A submodule, or a worktree inside its main checkout, shares the journal of the checkout around it.
    while root and host.files.is_file(child(root, ".git")) and is_project(outer := host.checkout_of(parent(root))):
        root = outer
    return root
