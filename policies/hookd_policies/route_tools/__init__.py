"""Send the agent to Read, Edit, Write, Grep and Glob for the project's code and documents.

    [route-tools]
    exclude = ["fixtures/"]
    programs = ["pandoc"]

Claude Code loads a path-scoped rule reliably only when its own file tools touch the file. Each refusal names the
call to make, with its parameters. `scoped-rules` is the gentler way to the same end.

Stops `sed -n 10,20p src/app.py`, `cat f | head`, `grep -rn x src`, `find . -name '*.py'`, `sed -i`, `echo x >> f`, and
a program that hookd does not know when it is given such a file. Stops a Write over an existing file, which would hide
the change, and one that makes a committed file again after a command deleted it (for any other file, it warns).

Passes temp files, what git ignores, `make | tail`, `ls src`, scripts on disk, builds, tests, formatters, git, and a
read that feeds other work, as for `cp`, `wc` or `jq`. Other worktrees of the repository count as the project.

It never names a tool that the agent lacks. Grep and Glob are off unless Claude Code is started with
`--allowedTools Grep Glob`. Without them a search of one file is sent to Read, and other searches and lookups pass.
In a file of over 200 lines that is a Read of the lines around the matches, and the search passes if hookd finds none.

`paths`: the files to route. By default, those with the usual endings of code, settings and documents.
`programs`: programs that hookd does not know and that may be given such files. By default none.
"""

from collections.abc import Iterator

from hookd.api import Allowance, Call, Finding, Moment, Need, NeedsGrep, PathSettings, Remember, policy
from hookd.clients.claude.transcripts.toolbox import OPTIONAL_TOOLS, file_tools
from hookd.model.caching import cached_property
from hookd_policies.route_tools.looks import shell_looks
from hookd_policies.route_tools.sources import Sources
from hookd_policies.route_tools.unknowns import unknown_programs
from hookd_policies.route_tools.writes import deletions, shell_edits, whole_writes


class RouteSettings(PathSettings, frozen=True, kw_only=True):
    programs: Allowance[tuple[str, ...]] = ()

    def summary(self) -> str:
        return "read and edit code and docs with the file tools, not the shell"

    def needs(self) -> Iterator[Need]:
        yield from super().needs()
        yield NeedsGrep()


@policy("route-tools")
def route_tools(call: Call, settings: RouteSettings) -> Iterator[Finding]:
    # A skill's inline command is not the agent's to spell differently.
    if not call.event.has_ending or not (call.is_shell or call.event.tool == "Write"):
        return
    if call.prediction.is_guess:  # The client's own tools may not reach the files that an MCP server does.
        return
    sources, tools = Sources(call, takes_all=settings.paths is not None), _Tools(call)
    if call.is_shell:
        yield from shell_looks(call, sources, tools)
        yield from shell_edits(call, sources, tools)
        yield from unknown_programs(call, sources, tools, settings.programs)
    else:
        yield from whole_writes(call, sources, tools)


@policy("route-tools", at=Moment.AFTER_CALL)
def take_notes(call: Call, settings: RouteSettings) -> Iterator[Remember]:
    if call.event.tool in OPTIONAL_TOOLS:
        yield _use_of(call.event.tool, call)
    yield from deletions(call, Sources(call, takes_all=settings.paths is not None))


def _use_of(tool: str, call: Call) -> Remember:
    """The note that this process has used a tool. A resumed session is another process, with its own tools."""
    return call.note(f"used {tool} {call.host.environment.get('CLAUDE_PID', '')} {call.event.agent}")


class _Tools:
    """The file tools that the agent has. Finding out reads the transcript, so it is put off until needed."""

    def __init__(self, call: Call) -> None:
        self._call = call

    @cached_property
    def _offered(self) -> frozenset[str]:
        return file_tools(self._call.event, self._call.host)

    def __contains__(self, tool: object) -> bool:
        return self._call.remembers(_use_of(str(tool), self._call)) or tool in self._offered
