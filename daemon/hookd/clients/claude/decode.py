"""Hook payloads, turned into events. Unknown fields, tools and events are fine."""

import re
from itertools import islice

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from hookd.clients.claude.registration import AFTER_CALL_EVENTS, FINISHING_EVENTS, GUARDING_EVENTS
from hookd.clients.claude.results import texts_of
from hookd.clients.claude.tools import decode_request, decode_success
from hookd.clients.payloads import Path, Payload, decode_with
from hookd.model.events import Event, Moment, Outcome

MAX_MENTIONS = 200

_MOMENTS = {
    **dict.fromkeys(GUARDING_EVENTS, Moment.BEFORE_CALL),
    **dict.fromkeys(AFTER_CALL_EVENTS, Moment.AFTER_CALL),
    "UserPromptSubmit": Moment.PROMPT,
    "SessionStart": Moment.SESSION_START,
    "SessionEnd": Moment.SESSION_END,
    "Interrupt": Moment.INTERRUPT,
    **dict.fromkeys(FINISHING_EVENTS, Moment.FINISH),
    "InstructionsLoaded": Moment.INSTRUCTIONS_LOADED,
    "DirectoryAdded": Moment.FOLDER_ADDED,
    "ConfigChange": Moment.SETTINGS_CHANGE,
}
_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]{1,999})"|(\S{0,999}\w))')
_FINISHED_TASK = re.compile(r"<task-notification>.{0,999}?<tool-use-id>([\w-]+)<.{0,9999}?<status>", re.DOTALL)
_LINE_RANGE = re.compile(r"#L\d+(-\d+)?$")


class _Payload(Payload):
    error: Raw = Raw(b'""')
    reason: str = ""
    file_path: Path | None = None
    directory: Path | None = None


_payload = msgspec.json.Decoder(_Payload)


def decode(body: bytes) -> Event:
    return decode_with(lambda text: _event(_payload.decode(text)), body, _MOMENTS)


def _event(payload: _Payload) -> Event:
    name = payload.hook_event_name
    moment = _MOMENTS.get(name, Moment.OTHER)
    prompt = "" if payload.prompt.startswith("<task-notification>") else payload.prompt
    finished = _FINISHED_TASK.match(payload.prompt)
    return replace(
        payload.as_event(moment),
        transcript=_transcript(payload),
        request=decode_request(payload.tool_name, payload.tool_input) if payload.is_call(moment) else None,
        outcome=_outcome(payload) if moment is Moment.AFTER_CALL else None,
        prompt=prompt,
        mentions=_mentions(prompt) if moment is Moment.PROMPT else (),
        has_ending=name != "PreSkillShellCommand",
        finished_call=finished[1] if finished else "",
        settings_file=payload.file_path or "",
        added_folder=payload.directory or "",
        is_mid_turn=moment is Moment.FINISH and not name.endswith("Stop"),
        is_refusal=moment is Moment.INTERRUPT and payload.reason == "permission_denied",
    )


def _transcript(payload: _Payload) -> str:
    main = payload.transcript_path or ""
    if main and payload.agent_id:
        return f"{main.removesuffix('.jsonl')}/subagents/agent-{payload.agent_id}.jsonl"
    return main


def _outcome(payload: _Payload) -> Outcome:
    if payload.hook_event_name == "PostToolUse":
        outcome = decode_success(payload.tool_name, payload.tool_response)
        texts = texts_of(payload.tool_name, payload.tool_response)
        outcome = replace(outcome, texts=texts, is_replaceable=True)
    else:
        error = msgspec.json.decode(payload.error, type=str)
        _exit_code, _, output = error.partition("\n")
        outcome = Outcome(False, output, texts=(error,))
    return payload.timed(outcome)


def _mentions(prompt: str) -> tuple[str, ...]:
    mentions = islice(_MENTION.finditer(prompt), MAX_MENTIONS) if "@" in prompt else ()
    return tuple(_LINE_RANGE.sub("", mention[1] or mention[2]) for mention in mentions)
