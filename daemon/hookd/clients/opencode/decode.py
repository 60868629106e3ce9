"""The plug-in's payloads, turned into events."""

from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookd.clients.opencode.registration import AFTER, COMPACTED, FAILED, IDLE, MOMENTS, START
from hookd.clients.opencode.results import Result
from hookd.clients.opencode.tools import decode_request, names_of
from hookd.clients.payloads import Name, Payload, decode_with, without_half_characters
from hookd.model.events import Event, Moment, Outcome


class _Part(Struct):
    """Of a prompt."""

    text: str = ""
    url: str = ""
    synthetic: bool = False  # no person typed it


class _Message(Struct):
    """The model's last."""

    finish: str | None = None
    error: object = None
    summary: object = None

    @property
    def is_final_answer(self) -> bool:
        """Otherwise a person, an error or a compaction ended the turn."""
        return self.finish not in (None, "tool-calls") and not self.error and not self.summary


class _Payload(Payload):
    mcp_servers: tuple[str, ...] = ()
    call_id: Name = ""
    result: Result = msgspec.field(default_factory=Result)
    error: str = ""
    parts: tuple[_Part, ...] = ()
    message: _Message = msgspec.field(default_factory=_Message)
    is_new: bool = False
    is_busy: bool = False  # a prompt is queued while a call runs
    is_sent_back: bool = False


_payload = msgspec.json.Decoder(_Payload)


def decode(body: bytes) -> Event:
    return decode_with(lambda text: _event(_payload.decode(text)), body, MOMENTS)


def result_in(body: bytes) -> Result:
    """Of an event that `decode` has taken."""
    return _payload.decode(without_half_characters(body)).result


def _event(payload: _Payload) -> Event:
    name, moment = payload.hook_event_name, _moment(payload)
    tool, *aliases = names_of(payload.tool_name, payload.mcp_servers)
    parts = payload.parts if moment is Moment.PROMPT else ()
    return replace(
        payload.as_event(moment),
        name="Stop" if moment is Moment.FINISH and not payload.agent_id else name,  # as gates call it
        tool=tool,
        tool_aliases=tuple(aliases),
        call_id=payload.call_id,
        request=decode_request(payload.tool_name, payload.tool_input) if payload.is_call(moment) else None,
        outcome=_outcome(payload),
        prompt="\n".join(part.text for part in parts if part.text and not part.synthetic),
        mentions=tuple(unquote(urlsplit(part.url).path) for part in parts if part.url.startswith("file://")),
        compacted=name == COMPACTED,
        is_new_session=name == START and payload.is_new and not payload.agent_id,
        is_mid_turn=payload.is_busy,
        is_sent_back=payload.is_sent_back,
    )


def _moment(payload: _Payload) -> Moment:
    moment = MOMENTS.get(payload.hook_event_name, Moment.OTHER)
    if payload.hook_event_name == IDLE and not payload.message.is_final_answer:
        moment = Moment.INTERRUPT
    is_of_whole_session = moment in (Moment.SESSION_START, Moment.PROMPT, Moment.INTERRUPT)
    return Moment.OTHER if payload.agent_id and is_of_whole_session else moment


def _outcome(payload: _Payload) -> Outcome | None:
    if payload.hook_event_name == FAILED:
        return payload.timed(Outcome(succeeded=False, texts=(payload.error,), is_error=True))
    return payload.timed(payload.result.outcome(payload.tool_name)) if payload.hook_event_name == AFTER else None
