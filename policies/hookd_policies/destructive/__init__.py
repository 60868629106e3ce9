"""Stop what cannot be taken back, and judge that by what would really be lost.

`git reset --hard`, `git clean`, `git stash drop`, `git branch -D` and `rm -rf src` pass when nothing is lost. They get
`ask` when they would sweep away unsaved files, ignored files that are not build output, files outside git, stashes or
unpushed commits. A file that is named literally is a deliberate choice: it passes once a copy is kept for
`hookd undo`. So does whatever is in a temp folder, or was made by this session. What someone else has put
into a folder that the session made, or has changed there between its calls, is not the session's.

That holds in submodules too, for `git submodule foreach`, `update -f`, `deinit -f` and `--recurse-submodules`.

A branch is saved once another has its changes, by a merge, a squash, a rebase or a cherry-pick. A stash is saved once
the files, a commit or another stash have all of it. Files that git-lfs holds are saved, and package caches may go.

A delete, overwrite or in-place edit, by the shell, Write, Edit or an MCP tool whose name says so, gets `ask` too if it
may reach an unsaved file of which the [journal](#journal) can keep no copy, such as one over 32 MB. That holds for a
name that is only partly known, as in `"$day.mov"`. Appends, and programs that hookd has no model of, never ask.

Build output may go: what a build, an install or a test run makes again, such as an ignored `dist` or `node_modules`.
A folder that holds tracked files is never build output, and a name such as `vendor` or `public` alone is not enough.
Even in build output, `.env` files, keys, databases, uploads, model weights and checkouts with unsaved work are the
user's, unless an installed package ships them or the build copied them from the sources.

A force-push to the default branch, a disk wipe, `curl | sh`, and resets of databases and infrastructure get `ask` too.
So do a forced `git filter-repo` over unpushed commits, a shutdown, killing every `node` or `python`, replacing the
crontab or a shell's startup file, and any write to `authorized_keys`.
Deleting `/`, the home folder or a system folder, or changing all of its permissions, is denied.
In a container or on another machine, a recursive delete outside temp folders, or a git reset, gets `ask`.

So does a statement that drops a table or changes all of its rows, through any client or in inline code, and an HTTP or
GraphQL delete that is sent to another host. MCP tools are judged alike, by their name and their input.
A [command that one runs](shell.md#commands-of-mcp-tools) is judged like any other.

The [catalogue](catalogue.md) lists what destroys remote data. Its questions name the target, and end in an id such as
`[helm.uninstall]`. `hookd rules destructive` lists the ids, and `allow` lets some through:

    [destructive]
    exclude = ["scratch/"]
    allow = ["helm.*"]
"""

from collections.abc import Iterator

from hookd.api import Call, Finding, policy
from hookd.model.findings import Keep
from hookd_policies.destructive.account import changed_authorized_keys, replaced_crontabs, replaced_startup_files
from hookd_policies.destructive.databases import destructive_queries
from hookd_policies.destructive.downloads import downloaded_code
from hookd_policies.destructive.elsewhere import remote_losses
from hookd_policies.destructive.machine import machine_wipes
from hookd_policies.destructive.operations import listed_operations
from hookd_policies.destructive.processes import broad_kills
from hookd_policies.destructive.pushes import forced_pushes
from hookd_policies.destructive.requests import remote_deletes
from hookd_policies.destructive.scripts import scripts_of
from hookd_policies.destructive.settings import DestructiveSettings
from hookd_policies.destructive.tools import destructive_tools
from hookd_policies.destructive.unlisted import unlisted_deletes
from hookd_policies.destructive.work import lost_work


@policy("destructive", default=True)
def destructive(call: Call, settings: DestructiveSettings) -> Iterator[Finding | Keep]:
    if call.may_write:
        yield from lost_work(call)
        changes = [
            *settings.checked("shell.replace-startup-file", replaced_startup_files(call)),
            *settings.checked("ssh.authorized-keys", changed_authorized_keys(call)),
        ]
        if changes and call.applies_here:
            yield from changes
    if not call.is_shell:
        yield from destructive_tools(call, settings)
        return
    findings = [*listed_operations(call, settings), *settings.checked("unlisted.delete", unlisted_deletes(call))]
    findings += remote_losses(call, settings)
    findings += settings.checked("download.run", downloaded_code(call))
    findings += settings.checked("process.kill-all", broad_kills(call))
    findings += settings.checked("crontab.replace", replaced_crontabs(call))
    scripts = list(scripts_of(call))
    findings += (*destructive_queries(scripts, settings), *remote_deletes(call, scripts, settings))
    if call.may_write:
        findings += (
            *settings.checked("machine.wipe", machine_wipes(call)),
            *settings.checked("git.force-push", forced_pushes(call)),
        )
    if findings and call.applies_here:
        yield from findings
