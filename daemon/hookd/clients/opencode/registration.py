"""The events that the plug-in sends, and where OpenCode finds it."""

from hookd.model.events import Moment
from hookd.model.paths import parent
from hookd.model.places import Places
from hookd_shim.dialects import Dialect

NAME = "opencode"

BEFORE = "tool.execute.before"
AFTER = "tool.execute.after"
FAILED = "message.part.updated"
START = "session.start"  # the plug-in's own, ahead of a session's first prompt in this process
COMPACTED = "session.compacted"
PROMPT = "chat.message"
IDLE = "session.idle"
MOMENTS = {
    BEFORE: Moment.BEFORE_CALL,
    AFTER: Moment.AFTER_CALL,
    FAILED: Moment.AFTER_CALL,
    START: Moment.SESSION_START,
    COMPACTED: Moment.SESSION_START,
    PROMPT: Moment.PROMPT,
    IDLE: Moment.FINISH,
    "dispose": Moment.SESSION_END,
}
DIALECT = Dialect(
    guarding_events=(BEFORE,),
    harmless_tools=("read", "grep", "glob", "webfetch", "websearch", "todowrite", "question", "skill", "invalid"),
    refusal='{"refusal":$text}',
    warning='{"notice":$text}',
    registered_in="OpenCode's plugins folder",
)


def config_folder(places: Places) -> str:
    return f"{parent(places.config)}/opencode"


def plugin_path(places: Places) -> str:
    return f"{config_folder(places)}/plugins/hookd.js"
