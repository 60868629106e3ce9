"""The values for which Claude Code 2.1.358 drops a whole settings file, hooks and all.

The types are those that `claude doctor` reports. It skips a bad value of some other keys, such as `theme`, a bad
permission rule and a bad hook of most events, so those are not listed.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

Object = dict[str, Any]

_KEYS_BY_TYPE: list[tuple[Any, str]] = [
    (
        str,
        "$schema advisorModel agent apiKeyHelper attribution.commit attribution.pr autoMemoryDirectory awsAuthRefresh "
        "awsCredentialExport gcpAuthRefresh language minimumVersion model otelHeadersHelper outputStyle plansDirectory "
        "statusLine.command",
    ),
    (
        bool,
        "allowManagedHooksOnly allowManagedPermissionRulesOnly alwaysThinkingEnabled autoCompactEnabled "
        "autoMemoryEnabled bashEditDiffEnabled disableAllHooks disableSkillShellExecution enableAllProjectMcpServers "
        "fastMode includeCoAuthoredBy includeGitInstructions prefersReducedMotion promptSuggestionEnabled "
        "respectGitignore sandbox.allowUnsandboxedCommands sandbox.autoAllowBashIfSandboxed sandbox.enabled "
        "showThinkingSummaries showTurnDuration skipDangerousModePermissionPrompt skipWebFetchPreflight "
        "spinnerTipsEnabled syntaxHighlightingDisabled terminalProgressBarEnabled verbose voiceEnabled",
    ),
    (list, "permissions.allow permissions.ask permissions.deny strictKnownMarketplaces"),
    (
        list[str],
        "allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements fallbackModel "
        "httpHookAllowedEnvVars permissions.additionalDirectories sandbox.excludedCommands "
        "sandbox.network.allowedDomains",
    ),
    (
        Object,
        "autoMode env fileSuggestion modelOverrides permissions pluginConfigs sandbox sandbox.filesystem "
        "sandbox.network skillOverrides spinnerVerbs statusLine worktree",
    ),
    (list[str] | str, "disabledMcpjsonServers enabledMcpjsonServers forceLoginOrgUUID"),
    (Object | bool, "attribution"),
    (dict[str, bool | list[str]], "enabledPlugins"),
    (float, "statusLine.padding"),
    (Annotated[float, Meta(gt=0, multiple_of=1)], "cleanupPeriodDays"),
    (Annotated[float, Meta(ge=0, le=1)], "feedbackSurveyRate"),
    (Literal["bash", "powershell"], "defaultShell"),
    (Literal["latest", "stable", "rc"], "autoUpdatesChannel"),
    (Literal["default", "fullscreen"], "tui"),
    (Literal["command"], "statusLine.type"),
    (Literal["disable"], "disableAutoMode permissions.disableBypassPermissionsMode"),
    (
        Literal["acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"],
        "permissions.defaultMode",
    ),
]
_TYPES = {key: kind for kind, keys in _KEYS_BY_TYPE for key in keys.split()}
_REQUIRED = ("statusLine.type", "statusLine.command")
# A hook of these events may be a guard, so the client will not load the file without it.
_STRICT_EVENTS = ("PreToolUse", "PermissionRequest")


class _Handler(msgspec.Struct, kw_only=True, tag_field="type", rename="camel"):
    timeout: Annotated[float, Meta(gt=0)] = 1
    condition: str = msgspec.field(default="", name="if")
    once: bool = False
    status_message: str = ""


class _Command(_Handler, tag="command"):
    command: str
    args: list[str] = []
    shell: Literal["bash", "powershell"] = "bash"
    is_async: bool = msgspec.field(default=False, name="async")
    async_rewake: bool = False
    on_failure: Literal["block", "continue"] = "continue"


class _Http(_Handler, tag="http"):
    url: str


class _Prompt(_Handler, tag="prompt"):
    prompt: str


class _Agent(_Prompt, tag="agent"):
    pass


class _McpTool(_Handler, tag="mcp_tool"):
    pass


class _Group(msgspec.Struct):
    hooks: list[_Command | _Http | _Prompt | _Agent | _McpTool]
    matcher: str = ""


_TYPES |= {f"hooks.{event}": list[_Group] for event in _STRICT_EVENTS}


def invalid_values(values: Object) -> Iterator[str]:
    """Such as "`model` is invalid (Expected `str`, got `int`)"."""
    for key, kind in _TYPES.items():
        *outer, name = key.split(".")
        holder: Any = values
        for step in outer:
            holder = holder.get(step) if isinstance(holder, dict) else None
        if not isinstance(holder, dict):
            continue
        if name in holder:
            try:
                msgspec.convert(holder[name], kind)
            except msgspec.ValidationError as error:
                yield f"`{key}` is invalid ({error})"
        elif key in _REQUIRED:
            yield f"`{key}` is missing"
    yield from (f"`{event}` stands outside `hooks`" for event in _STRICT_EVENTS if values.get(event))
