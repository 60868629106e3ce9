"""Keep `.env` files, keys and credentials from being destroyed, sent away or printed.

Asks before the shell overwrites, deletes or edits such a file, and before a Write replaces one. An Edit, `>> .env`,
`source .env` and `mv .env .env.bak` pass, as do templates such as `.env.example`, temp files and the session's own.
Tools that write over one count too, such as `vercel env pull` and `ssh-keygen -f`.

Asks before such a file, a secret store's values or the whole environment would reach another host, a gist or git's
index. It follows them through the pipes, substitutions, variables, archives and copies of the same command. Using a
credential passes: `ssh -i key`, a header with `$TOKEN`, `--env-file .env`.

Also asks before Read, Grep or a command would print a private key, credentials, a secret store's values or the copies
that hookd keeps, and before an MCP tool would read or send a key's file. `ls ~/.ssh` and public keys pass.
Printing `.env` passes unless you say otherwise:

    [secrets]
    read-env = false

After a call, private keys, tokens of well-known formats and the secret values of the project's `.env` files are masked
in what the model gets, and a write that adds such a mask to a file is refused. `mask = false` switches both off.
A Read of a tracked file is left alone, and so is a value that is under 8 characters, a plain word such as `postgres`,
or in a tracked file. Where the client lets no hook replace a result, you are warned of a secret in it.
"""

from collections.abc import Iterator

from hookd.analysis.secret_files import Secret
from hookd.api import Action, Allowance, Call, Decision, FileEffect, Finding, Moment, Settings, policy
from hookd.config.registry import Result
from hookd.config.schema import Safeguard
from hookd_policies.secrets.commands import overwritten_secrets, printed_secrets
from hookd_policies.secrets.commits import staged_secrets
from hookd_policies.secrets.elsewhere import remote_prints
from hookd_policies.secrets.flow import Flow
from hookd_policies.secrets.kinds import has_content, is_copy_store, is_protected, secret_in
from hookd_policies.secrets.masking import mask_output, written_masks
from hookd_policies.secrets.sending import sent_secrets
from hookd_policies.secrets.tools import files_handed_over

VERBS: dict[Action | None, str] = {Action.OVERWRITE: "overwrite", Action.EDIT: "rewrite"}
ADD_INSTEAD = "Append with `>>`, change one line with {edit}, or move the file aside first."
DO_NOT_PRINT = "Let the program that needs it read it by itself."


class SecretSettings(Settings, frozen=True):
    read_env: Allowance[bool] = True
    mask: Safeguard = True


@policy("secrets", default=True)
def secrets(call: Call, settings: SecretSettings) -> Iterator[Finding]:
    if settings.mask:
        yield from written_masks(call)
    for program, action, path, alias in _destroyed_files(call):
        secret = secret_in(path, alias, call)
        if secret and has_content(path, call) and is_protected(path, call):
            problem = f"`{program}` would {VERBS.get(action, 'delete')} {call.show(path)}, which holds {secret}"
            remedy = "Leave it to the user, or move it aside instead."
            if secret is Secret.SETTINGS:
                remedy = ADD_INSTEAD.format(edit=call.host.client.tools.edit)
            yield Finding(path, problem, remedy, Decision.ASK, unless="destructive")
    yield from remote_prints(call, read_env=settings.read_env)
    yield from _handed_to_tools(call, settings)
    for read in call.looks:
        if read.shown and read.action is not Action.LIST and (secret := _printed_secret(read, call, settings)):
            problem = f"`{read.program}` would print {secret} from {call.show(read.path)} into the conversation"
            yield Finding(read.path, problem, DO_NOT_PRINT, Decision.ASK)
    if call.runs and call.applies_here:
        flow = Flow(call)
        yield from printed_secrets(flow, read_env=settings.read_env)
        yield from sent_secrets(flow)
        yield from staged_secrets(flow)
        yield from overwritten_secrets(call)


@policy("secrets", at=Moment.OUTPUT_SEEN)
def secrets_in_output(call: Call, settings: SecretSettings) -> Iterator[Result]:
    if settings.mask:
        yield from mask_output(call)


def _handed_to_tools(call: Call, settings: SecretSettings) -> Iterator[Finding]:
    for path, alias, is_sent in files_handed_over(call):
        secret = secret_in(path, alias, call)
        is_allowed = secret is Secret.SETTINGS and settings.read_env and not is_sent
        if secret and not is_allowed and is_protected(path, call):
            problem = f"`{call.event.tool}` would {'send' if is_sent else 'read'} {secret} from {call.show(path)}"
            yield Finding(path, problem, DO_NOT_PRINT, Decision.ASK)


def _printed_secret(read: FileEffect, call: Call, settings: SecretSettings) -> Secret | None:
    if is_copy_store(read.path, call):
        return Secret.COPIES if call.covers(read.path) else None
    secret = secret_in(read.path, read.alias, call)
    is_allowed = secret is Secret.SETTINGS and settings.read_env
    return secret if secret and not is_allowed and is_protected(read.path, call) else None


def _destroyed_files(call: Call) -> Iterator[tuple[str, Action | None, str, str | None]]:
    """For each file that would be destroyed: the program, the action, the path, and any symlink to it."""
    if not call.may_write:
        return
    if not call.is_shell:
        yield from ((c.program, c.action, c.path, c.alias) for c in call.changes if c.action is Action.OVERWRITE)
        return
    for risk in call.risks:
        effect = risk.effect
        if isinstance(effect, FileEffect):
            alias = effect.alias if risk.is_named else None
            yield from ((effect.program, effect.action, file, alias) for file in risk.files)
        else:
            yield from ((effect.program, Action.DELETE, file, None) for file in risk.lost)
