"""Hand the agent the `.claude/rules` files that Claude Code does not load for a shell command.

    [scoped-rules]
    exclude = ["vendor/"]

After `awk 1 src/app.py`, `cat src/app.py | head` or `sed -i`, each rule whose `paths` cover the file comes with the
command's result. So does one for a file that `grep -r` or Grep shows. No call is refused. An agent gets a rule once,
and again after compaction. Project, nested and user rules count. One that does not fit is named for the agent to Read.

Nothing is sent for `ls src`, for a rule that the client has loaded, or for a plain `cat src/app.py`, where the client
is about to load it.

`paths`: the files whose rules are delivered. By default all.
"""

from collections.abc import Iterator
from itertools import islice

from hookd.analysis.touches import files_touched
from hookd.api import Call, Context, Moment, PathSettings, Remember, policy
from hookd.clients.claude.rule_files import rules_covering
from hookd.clients.claude.rule_loading import is_file_tool, is_plain_shell_read, is_search_tool, start_folder
from hookd.model.paths import is_within

MAX_RULES_A_CALL = 25


class Settings(PathSettings, frozen=True):
    def summary(self) -> None:
        return None


# This runs after the call, because a call that hookd or the user refuses has touched nothing.
@policy("scoped-rules", at=Moment.AFTER_CALL)
def scoped_rules(call: Call, settings: Settings) -> Iterator[Context | Remember]:
    has_worked = call.event.outcome and call.event.outcome.succeeded
    if not (call.is_shell or (has_worked and (is_file_tool(call) or is_search_tool(call)))):
        return
    start, paths = start_folder(call), list(filter(call.covers, files_touched(call.event, call.effects, call.host)))
    is_inside = all(is_within(path, start) for path in paths)
    if is_inside and is_plain_shell_read(call):
        return
    covering = rules_covering(paths, start, call.host).items()
    missing = ((rule, path) for rule, path in covering if not call.remembers(_in_context(rule.path, call)))
    for rule, path in islice(missing, MAX_RULES_A_CALL):
        yield _in_context(rule.path, call)
        if not (is_inside and is_file_tool(call)):
            yield Context(
                f"Contents of {rule.path}, a rule for {call.show(path)}:\n\n{rule.text}",
                otherwise=f"Read {rule.path} now: it is a rule for {call.show(path)}.",
            )


@policy("scoped-rules", at=Moment.INSTRUCTIONS_LOADED)
def note_loaded(call: Call, settings: Settings) -> Iterator[Remember]:
    yield _in_context(call.host.files.resolve(call.event.settings_file), call)


def _in_context(path: str, call: Call) -> Remember:
    return call.note(path, in_context=True)
