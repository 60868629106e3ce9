"""Make up for what a client's hooks cannot do, so that no rule is weaker there in silence."""

from msgspec.structs import replace

from hookd.engine.verdict import Verdict
from hookd.model.caching import BoundedDict
from hookd.model.client import Client, Reply
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Decision, Finding
from hookd.store.sessions import MAX_IN_MEMORY

MAX_POSTPONED = 40


def without_questions(verdict: Verdict, client: Client, event: Event) -> Verdict:
    """A client that cannot put a question to a person gets a refusal in its place."""
    if client.capabilities.can_ask or event.moment is not Moment.BEFORE_CALL or verdict.decision is not Decision.ASK:
        return verdict
    findings = (
        replace(finding, decision=Decision.DENY) if finding.decision is Decision.ASK else finding
        for finding in verdict.findings
    )
    return replace(verdict, findings=tuple(findings), was_question=True)


class Postponed:
    """What the model could not hear at its own event. It comes with that agent's next reply that is heard."""

    def __init__(self) -> None:
        self._waiting = BoundedDict[tuple[str, str], Reply](MAX_IN_MEMORY)

    def reply_for(self, client: Client, event: Event, reply: Reply) -> Reply:
        if not client.capabilities.shows_user:
            reply = replace(reply, findings=tuple(map(_passed_on, reply.findings)))
        if _refuses(client, event, reply):
            return reply
        earlier = self._waiting.pop((event.session, event.agent), Reply())
        contexts = tuple(dict.fromkeys(earlier.contexts + reply.contexts))
        if client.is_heard(event):
            return replace(reply, findings=reply.findings + earlier.findings, contexts=contexts)
        findings = earlier.findings + _warnings_for(Audience.MODEL, reply)
        if findings or contexts:
            self._waiting[event.session, event.agent] = Reply(findings[-MAX_POSTPONED:], contexts[-MAX_POSTPONED:])
        return replace(reply, findings=_warnings_for(Audience.USER, reply), contexts=())


def _refuses(client: Client, event: Event, reply: Reply) -> bool:
    if event.moment is Moment.BEFORE_CALL:
        return reply.is_refusal
    return event.moment is Moment.FINISH and reply.decision is Decision.DENY and client.capabilities.can_send_back


def _passed_on(finding: Finding) -> Finding:
    """For a client that shows the person nothing of a reply."""
    if finding.audience is not Audience.USER:
        return replace(finding, audience=Audience.MODEL)
    return replace(finding, audience=Audience.MODEL, problem=f"tell the user this: {finding.problem}")


def _warnings_for(audience: Audience, reply: Reply) -> tuple[Finding, ...]:
    addressed = (finding for finding in reply.findings if finding.audience in (audience, Audience.BOTH))
    return tuple(replace(finding, decision=Decision.WARN, audience=audience) for finding in addressed)
