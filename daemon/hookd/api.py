"""All that a policy may import."""

from hookd.analysis.content.outline import largest_sections
from hookd.analysis.content.remarks import remarks_in
from hookd.analysis.content.swallowed import swallowed_errors
from hookd.analysis.results import with_plain_newlines
from hookd.analysis.unsaved.risks import WorkAtRisk
from hookd.analysis.zones import Zones
from hookd.catalogue.phrases import Phrases, program_of
from hookd.clients.claude.client_options import ways_of_skipping_hooks
from hookd.clients.claude.routing.calls import glob_call, grep_call, grep_files_call, read_call, tool_call
from hookd.clients.claude.routing.edits import hand_edits
from hookd.clients.claude.routing.sources import Sources
from hookd.clients.claude.routing.touches import (
    effects_with_lists,
    files_touched,
    is_file_tool,
    is_plain_shell_read,
    is_search_tool,
    start_folder,
)
from hookd.clients.claude.rule_files import rules_covering
from hookd.clients.claude.settings_faults import (
    SHELL_VARIABLES,
    SettingsFault,
    added_faults,
    expected_entries,
    faults_of,
)
from hookd.clients.claude.settings_files import is_named_like_settings, settings_files
from hookd.clients.claude.toolbox import OPTIONAL_TOOLS, file_tools
from hookd.config.earlier import settings_before, texts_before
from hookd.config.patterns import literal_pattern
from hookd.config.registry import policy
from hookd.config.revisions import loosened_by, loosened_since, text_in_force
from hookd.config.rules import Rule
from hookd.config.schema import Allowance, NamedSettings, PathSettings, Settings
from hookd.engine.call import Call
from hookd.engine.written import Spot, WrittenFile, count_lines, show_lines
from hookd.host.checkouts import line_counts, merged_into, standing_of
from hookd.host.losses import default_branches, loss_of
from hookd.host.trees import changed_paths
from hookd.model.caching import cached_property
from hookd.model.effects import (
    HOLE,
    REMOVALS,
    WRITES,
    Action,
    Discard,
    Discarded,
    Effect,
    Fetch,
    FileEffect,
    Run,
    TreeChange,
    TreeOperation,
    Unknown,
)
from hookd.model.events import Moment
from hookd.model.findings import Audience, Context, Decision, Finding, Hold, Keep
from hookd.model.launches import MAX_PROGRAM_SECONDS, Ending, Output, check_arguments
from hookd.model.needs import Need, NeedsFiles, NeedsGrep, NeedsProgram, NeedsText
from hookd.model.observed import Change
from hookd.model.paths import is_within, name_of, parent, relative, upwards
from hookd.model.places import PROFILE_NAME
from hookd.model.session import Forget, Remember
from hookd.model.text import counted, printable, shorten, some_of
from hookd.model.urls import host_of, plain_host
from hookd.model.views import Lines, Matches, Names
from hookd.setup.install.own import UNITS, Own, Part, daemon_pid, own
from hookd.shell.options import Options
from hookd.shell.regexes import compile_posix, compile_regex, matchable
from hookd.store.ledger_folders import ledger_at, ledger_in

__all__ = [
    "HOLE",
    "MAX_PROGRAM_SECONDS",
    "OPTIONAL_TOOLS",
    "PROFILE_NAME",
    "REMOVALS",
    "SHELL_VARIABLES",
    "UNITS",
    "WRITES",
    "Action",
    "Allowance",
    "Audience",
    "Call",
    "Change",
    "Context",
    "Decision",
    "Discard",
    "Discarded",
    "Effect",
    "Ending",
    "Fetch",
    "FileEffect",
    "Finding",
    "Forget",
    "Hold",
    "Keep",
    "Lines",
    "Matches",
    "Moment",
    "NamedSettings",
    "Names",
    "Need",
    "NeedsFiles",
    "NeedsGrep",
    "NeedsProgram",
    "NeedsText",
    "Options",
    "Output",
    "Own",
    "Part",
    "PathSettings",
    "Phrases",
    "Remember",
    "Rule",
    "Run",
    "Settings",
    "SettingsFault",
    "Sources",
    "Spot",
    "TreeChange",
    "TreeOperation",
    "Unknown",
    "WorkAtRisk",
    "WrittenFile",
    "Zones",
    "added_faults",
    "cached_property",
    "changed_paths",
    "check_arguments",
    "compile_posix",
    "compile_regex",
    "count_lines",
    "counted",
    "daemon_pid",
    "default_branches",
    "effects_with_lists",
    "expected_entries",
    "faults_of",
    "file_tools",
    "files_touched",
    "glob_call",
    "grep_call",
    "grep_files_call",
    "hand_edits",
    "host_of",
    "is_file_tool",
    "is_named_like_settings",
    "is_plain_shell_read",
    "is_search_tool",
    "is_within",
    "largest_sections",
    "ledger_at",
    "ledger_in",
    "line_counts",
    "literal_pattern",
    "loosened_by",
    "loosened_since",
    "loss_of",
    "matchable",
    "merged_into",
    "name_of",
    "own",
    "parent",
    "plain_host",
    "policy",
    "printable",
    "program_of",
    "read_call",
    "relative",
    "remarks_in",
    "rules_covering",
    "settings_before",
    "settings_files",
    "shorten",
    "show_lines",
    "some_of",
    "standing_of",
    "start_folder",
    "swallowed_errors",
    "text_in_force",
    "texts_before",
    "tool_call",
    "upwards",
    "ways_of_skipping_hooks",
    "with_plain_newlines",
]
