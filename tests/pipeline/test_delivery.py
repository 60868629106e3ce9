"""What a client's hooks cannot carry reaches the model, or the person, in another way."""

import pytest
from msgspec.structs import replace

from hookd import clients
from hookd.model.client import Client, Reply
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Context, Decision, Finding, notice
from hookd.pipeline.delivery import Postponed

WARNING = Finding(None, "careful", decision=Decision.WARN, rule="r")
REFUSAL = Finding(None, "no", rule="r")
HINT = Context("a hint")


def client_that(**capabilities):
    class Limited(type(clients.client())):
        is_heard = Client.is_heard

    Limited.capabilities = replace(Limited.capabilities, takes_context_before_call=False, **capabilities)
    return Limited()


@pytest.fixture
def send():
    postponed = Postponed()

    def send(moment, *findings, contexts=(), session="one", agent="", **capabilities):
        event = Event(moment, str(moment), session, "/", agent=agent)
        return postponed.reply_for(client_that(**capabilities), event, Reply(findings, contexts))

    return send


def test_context_that_cannot_come_before_a_call_comes_after_it_once(send):
    assert send(Moment.BEFORE_CALL, WARNING, contexts=(HINT,)) == Reply()
    assert send(Moment.AFTER_CALL) == Reply((WARNING,), (HINT,))
    assert send(Moment.AFTER_CALL) == Reply()


def test_it_waits_for_its_own_agent(send):
    send(Moment.BEFORE_CALL, WARNING)
    assert send(Moment.AFTER_CALL, session="two") == send(Moment.AFTER_CALL, agent="helper") == Reply()
    assert send(Moment.PROMPT).findings == (WARNING,)


def test_a_refusal_never_waits_and_loses_nothing_that_does(send):
    send(Moment.BEFORE_CALL, WARNING)
    assert send(Moment.BEFORE_CALL, REFUSAL).findings == (REFUSAL,)
    assert send(Moment.AFTER_CALL).findings == (WARNING,)


def test_the_person_hears_at_once_what_the_model_hears_later(send):
    both = replace(WARNING, audience=Audience.BOTH)
    assert send(Moment.BEFORE_CALL, both).findings == (replace(both, audience=Audience.USER),)
    assert send(Moment.AFTER_CALL).findings == (WARNING,)


def test_a_refusal_that_cannot_send_the_agent_back_becomes_a_warning_for_the_next_turn(send):
    assert send(Moment.FINISH, REFUSAL).findings == (REFUSAL,)
    assert send(Moment.FINISH, REFUSAL, can_send_back=False) == Reply()
    assert send(Moment.PROMPT).findings == (replace(REFUSAL, decision=Decision.WARN),)


def test_the_model_passes_on_what_the_client_cannot_show(send):
    (finding,) = send(Moment.AFTER_CALL, notice("undo", "it is gone"), shows_user=False).findings
    assert (finding.audience, finding.message) == (Audience.MODEL, "undo: tell the user this: it is gone.")
