"""An agent must have seen a file before it edits or replaces it.

Stops an Edit, or a Write over an existing file, that this agent has not read. A Read counts, as do the agent's own
write, an `@file` in the prompt, and a shell command that shows it the lines: `cat`, `sed -n`, `grep`, `git blame`,
`git show HEAD:file`, or a `git diff` or `git show` that prints a hunk of the file. So do the rules that the client has
loaded, and CLAUDE.md with its imports. A subagent starts with nothing else read, and compaction drops what it removes.
Shell writes are left alone, and so is a patch that only deletes or renames a file.
"""

from collections.abc import Iterator

from hookd.api import Action, Call, Finding, PathSettings, policy


@policy("read-before-edit", default=True)
def read_before_edit(call: Call, settings: PathSettings) -> Iterator[Finding]:
    if call.is_shell:
        return
    for change in call.changes:
        is_rewritten = change.action in (Action.EDIT, Action.OVERWRITE)
        if is_rewritten and call.covers(change.path) and not call.has_read(change.path):
            yield Finding(
                change.path,
                f"`{change.program}` would change {call.show(change.path)}, which you have not read",
                "Read it, then try again.",
            )
