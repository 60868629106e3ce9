"""The scripted model's choice of its next turn, whichever API it is asked through.

A step is one turn of the model: a call, or a list of calls. A call has `name` and `input`, and may have `steps`
(the script of the subagent that it starts, which is known by the input's `prompt`), `before` (a shell command to
run just before the call is sent), `input_tokens` (the usage to report) and `namespace` (of a tool in Codex).
"""

import time
import uuid
from dataclasses import dataclass, field


@dataclass
class Call:
    """A scripted call. `result` is None if none came back, and `context` is the other text that came with it."""

    name: str
    input: dict | str
    id: str
    namespace: str | None = None
    result: str | None = None
    is_error: bool = False  # The Responses API has no such flag.
    context: list[str] = field(default_factory=list)
    milliseconds: float = 0  # from sending the call to getting its result

    @property
    def heard(self):
        """The result and its context, since clients differ in which of them holds a hook's words."""
        return "\n".join([self.result or "", *self.context])


@dataclass
class Result:
    call_id: str
    text: str
    is_error: bool = False


@dataclass
class Request:
    """What matters in a request. `results` and `context` are what has come since the model's last turn."""

    body: dict
    opening: str  # holds a subagent's prompt
    results: list[Result]
    context: list[str]
    offers_tools: bool
    fixed_answer: str | None = None  # for a request that is not a turn of the script


@dataclass
class Turn:
    """The model either makes calls or says `text`."""

    calls: list[Call] = field(default_factory=list)
    text: str = ""
    input_tokens: int = 10


class Script:
    """Chooses the model's next turn, for the main thread or for a subagent."""

    def __init__(self, steps, prepare):
        self.calls, self.requests = [], []
        self._prepare = prepare
        self._awaited = {}
        self._sent = 0.0
        self._subagents = {}  # Each is known by its prompt.
        self._main = self._plan(steps)
        self._last_words = "done"

    def go_on_with(self, steps, last_words):
        """Drop the main thread's remaining turns, and play these."""
        self._main, self._last_words = self._plan(steps), last_words

    def reply(self, request):
        self.requests.append(request.body)
        self._note_results(request)
        if request.fixed_answer or not request.offers_tools:
            return Turn(text=request.fixed_answer or "done")
        turns = next((turns for prompt, turns in self._subagents.items() if prompt in request.opening), self._main)
        if not turns:
            return Turn(text=self._last_words)
        turn = Turn()
        for step, call in turns.pop(0):
            if "before" in step:
                self._prepare(step["before"])
            turn.input_tokens = step.get("input_tokens", turn.input_tokens)
            turn.calls.append(call)
            self._awaited[call.id], self._sent = call, time.perf_counter()
        return turn

    def _plan(self, steps):
        return [[self._plan_call(step) for step in (turn if isinstance(turn, list) else [turn])] for turn in steps]

    def _plan_call(self, step):
        call = Call(step["name"], step["input"], f"toolu_{uuid.uuid4().hex[:24]}", step.get("namespace"))
        self.calls.append(call)
        if "steps" in step:
            self._subagents[call.input["prompt"]] = self._plan(step["steps"])
        return step, call

    def _note_results(self, request):
        for result in request.results:
            if call := self._awaited.pop(result.call_id, None):
                call.result, call.is_error, call.context = result.text, result.is_error, request.context
                call.milliseconds = (time.perf_counter() - self._sent) * 1000


def since_last(items, is_the_models):
    """The items of a conversation that follow the model's last one."""
    last = max((index for index, item in enumerate(items) if is_the_models(item)), default=-1)
    return items[last + 1 :]
