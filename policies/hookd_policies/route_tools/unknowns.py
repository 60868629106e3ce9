"""Commands that name a source file, and of which hookd cannot tell what they do to it."""

from collections.abc import Container, Iterator

from hookd.api import Call, Finding, Unknown
from hookd_policies.route_tools.calls import tool_call
from hookd_policies.route_tools.sources import Sources

# Programs that pass even where hookd cannot tell what they do: they are git or the project's own tools.
_TRUSTED = ("git", "gh", "go", "cargo", "docker", "podman", "claude")


def unknown_programs(
    call: Call, sources: Sources, tools: Container[str], programs: tuple[str, ...]
) -> Iterator[Finding]:
    for unknown in call.unknowns:
        if unknown.scripts or not unknown.paths or (unknown.program_name or unknown.program) in _TRUSTED + programs:
            continue
        files = [] if _is_own(unknown, call) else sources.among(filter(call.host.files.is_file, unknown.paths))
        if files and "Read" in tools and "Edit" in tools:
            yield Finding(
                files[0],
                f"`{unknown.program}` may read or change {call.show_some(files)} ({unknown.reason})",
                f"Instead call {tool_call('Read', file_path=files[0])}, or Edit to change it. "
                "Run a build or a test through the project's own scripts.",
                also=tuple(files[1:]),
            )


def _is_own(unknown: Unknown, call: Call) -> bool:
    """Whether the program lies in the project or in a temp folder, and so was probably built there."""
    runs = (run for run in call.runs if run.step == unknown.step and "/" in run.arguments[0])
    paths = (call.host.resolve(run.arguments[0], run.folder) for run in runs)
    return any(call.zones.is_in_project(path) or call.zones.is_disposable(path) for path in paths)
