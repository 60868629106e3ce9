"""Each policy, the journal and the ledger treat a patch's parts as they treat a single edit or write."""

import asyncio
import json
import uuid

import pytest
from msgspec.structs import replace

from hookd import clients
from hookd.journal.journal import Journal
from hookd.model.events import Event, Moment, Outcome, ReadFile
from hookd.model.patches import parse_patch
from hookd.model.session import Fact
from hookd.pipeline.pipeline import Pipeline
from hookd.pipeline.recorder import Recorder
from hookd.pipeline.runner import InlineRunner
from hookd.server.large_events import summary_of
from hookd.store.fingerprints import fingerprint
from hookd.store.store import Store
from tests.support import journals

HARMLESS = "*** Add File: harmless.txt\n+fine\n"


class Runner(InlineRunner):
    launches = ()

    async def run_programs(self, job, verdict, pulse):
        self.launches = verdict.launches


class Agent:
    """Sends requests through the whole pipeline, in this process."""

    def __init__(self, lab):
        self.lab, self.loop, self.is_closed = lab, asyncio.Runner(), False
        self.store, self.journal = Store(clients.client(), lab.places), Journal(lab.places, lab.layers)
        recorder = Recorder(self.store, lab.layers)
        self.runner = Runner(lab.layers)
        self.pipeline = Pipeline(lab.places, self.runner, self.store.sessions, self.journal, recorder)

    def event(self, request):
        place, id_ = str(self.lab.project), uuid.uuid4().hex
        return Event(Moment.BEFORE_CALL, "PreToolUse", "night", place, tool="apply_patch", call_id=id_, request=request)

    def send(self, event):
        return list(self.loop.run(self.pipeline.handle(clients.client(), event, self.lab.env)).findings)

    def end(self, event):
        return self.send(replace(event, moment=Moment.AFTER_CALL, name="PostToolUse", outcome=Outcome(True)))

    def read(self, *names):
        for name in names:
            self.end(self.event(ReadFile(name)))

    def propose(self, body, rule):
        return [finding for finding in self.send(self.event(patch(HARMLESS + body))) if finding.rule == rule]

    def apply(self, body, does):
        """The findings afterwards. The script `does` stands for the client's work."""
        event = self.event(patch(body))
        assert self.send(event) == []
        self.lab.bash(does)
        return self.end(event)

    def close(self):
        if not self.is_closed:
            self.is_closed = True
            self.loop.run(self.journal.close())
            self.loop.close()
            self.store.close()


@pytest.fixture
def agent(lab):
    agent = Agent(lab)
    yield agent
    agent.close()


def patch(body):
    return parse_patch(f"*** Begin Patch\n{body}*** End Patch\n")


def update(name, hunk="", to=None):
    return f"*** Update File: {name}\n" + (f"*** Move to: {to}\n" if to else "") + (hunk and f"@@\n{hunk}\n")


def configure(lab, text):
    lab.write("../.config/hookd/config.toml", text)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("*** Add File: protected/new.txt\n+x\n", "create protected/new.txt"),
        (update("protected/config.txt", "+x"), "protected/config.txt"),
        (update("shortcuts/frozen.txt", "+x"), "protected/config.txt"),
        ("*** Delete File: protected/config.txt\n", "delete protected/config.txt"),
        (update("protected/config.txt", to="free.txt"), "move protected/config.txt"),
        (update("notes.txt", "+x", to="protected/config.txt"), "protected/config.txt"),
        (update("notes.txt", to="shortcuts/frozen.txt"), "protected/config.txt"),
    ],
)
def test_one_frozen_file_refuses_the_whole_patch(agent, body, words):
    (finding,) = agent.propose(body, "frozen")
    assert finding.decision == "deny"
    assert words in finding.message
    assert agent.propose(body.replace("protected", "docs").replace("frozen", "free"), "frozen") == []


def test_each_kind_of_change_to_frozen_files_has_its_own_words(agent):
    body = "*** Delete File: protected/config.txt\n*** Add File: protected/a\n*** Add File: protected/b\n"
    deleted, created = agent.propose(body, "frozen")
    assert "delete protected/config.txt." in deleted.message
    assert "create protected/a and protected/b." in created.message


def test_deleting_a_link_leaves_its_target(agent):
    assert agent.propose("*** Delete File: shortcuts/frozen.txt\n", "frozen") == []


def test_keep_text(agent, lab):
    configure(lab, '[[keep-text.entries]]\ntext = "Copyright"\n')
    lab.write("a.txt", "Copyright\nbody\n")
    for body in ("*** Delete File: a.txt\n", "*** Add File: a.txt\n+body\n", update("a.txt", "-Copyright", to="b.txt")):
        assert agent.propose(body, "keep-text"), body
    assert agent.propose(update("a.txt", "-Copyright"), "keep-text")
    assert not agent.propose(update("a.txt", "-body"), "keep-text")
    assert not agent.propose(update("a.txt", "-body", to="b.txt"), "keep-text")


@pytest.mark.parametrize(
    ("rule", "settings", "suffix", "bad"),
    [
        ("em-dash", "[em-dash]", "md", "One \u2014 two."),
        ("comments", "[comments]", "py", "\n".join(f"# Here is line {n} of a long story." for n in range(30))),
        ("silent-errors", "[silent-errors]", "py", "try:\n    run()\nexcept Exception:\n    pass"),
        ("file-size", "[file-size]\nmax-lines = 20", "py", "\n".join(f"x{n} = 1" for n in range(30))),
        ("no-todo", '[[rule]]\nname = "no-todo"\nadded = "TODO"', "py", "TODO = 1"),
        ("secrets", "", "py", 'KEY = "[hookd-masked:API_TOKEN]"'),
    ],
)
def test_what_a_patch_adds_is_judged_and_what_it_only_moves_is_not(agent, lab, rule, settings, suffix, bad):
    configure(lab, settings)
    good, old, new, other = (f"{name}.{suffix}" for name in ("good", "old", "new", "other"))
    added, spoiled = "\n".join(f"+{line}" for line in bad.split("\n")), f"x = 1\n{bad}\n"

    def paths(body, leaves):
        """Some of these policies speak before the call, and some after it."""
        lab.bash(f"rm -f {new}")
        lab.write(good, "x = 1\n")
        lab.write(old, spoiled)
        agent.read(good, old)
        event = agent.event(patch(body))
        if not (findings := agent.send(event)):
            for name, text in leaves.items():
                lab.write(name, text) if text else (lab.project / name).unlink()
            findings = agent.end(event)
        return [lab.short(finding.path) for finding in findings if finding.rule == rule]

    assert paths(f"*** Add File: {new}\n{added}\n", {new: f"{bad}\n"}) == [new]
    assert paths(update(good, added), {good: spoiled}) == [good]
    assert paths(update(good, added, to=new), {good: None, new: spoiled}) == [new]
    assert paths(update(good, added) + update(good, to=new), {good: None, new: spoiled}) == [new]
    edit, edited = "-x = 1\n+x = 2", f"x = 2\n{bad}\n"
    is_reported = rule == "file-size"  # any edit of a file that is too long is
    assert paths(update(old, edit), {old: edited}) == [old] * is_reported
    assert paths(update(old, edit, to=new), {old: None, new: edited}) == [new] * is_reported
    assert paths(update(old, to=other) + update(other, to=new), {old: None, new: spoiled}) == []


def test_read_before_edit(agent):
    def unread(body):
        return [agent.lab.short(finding.path) for finding in agent.propose(body, "read-before-edit")]

    assert unread(update("notes.txt", "+x") * 2) == ["notes.txt"]
    assert unread("*** Add File: notes.txt\n+x\n") == ["notes.txt"]
    assert unread(update("notes.txt", "+x", to="README.md")) == ["notes.txt", "README.md"]
    assert unread(update("notes.txt", to="new.txt") + "*** Delete File: README.md\n") == []
    agent.read("notes.txt")
    assert unread(update("notes.txt", "+x", to="new.txt")) == []


def test_a_profile_cannot_be_loosened(agent, lab):
    lab.write("empty.toml")
    loosen = '-paths = ["protected/", "src/styles/tokens.css"]\n+paths = ["protected/"]'
    for body in (
        update(".hookd.toml", loosen),
        update(".hookd.toml", to="old.toml"),
        update(".hookd.toml", "+# fine", to=".hookd.toml"),
        update("empty.toml", to=".hookd.toml"),
        "*** Delete File: .hookd.toml\n",
    ):
        assert agent.propose(body, "self-protect"), body
    assert not agent.propose(update(".hookd.toml", "+[em-dash]"), "self-protect")


def test_a_rule_about_effects(agent, lab):
    configure(lab, '[[rule]]\nname = "keep"\neffect = ["delete", "move"]\npaths = ["docs/"]\n')
    assert agent.propose("*** Delete File: docs/config.txt\n", "keep")
    assert agent.propose(update("docs/config.txt", "+x", to="a.txt"), "keep")
    assert not agent.propose(update("docs/config.txt", "+x"), "keep")


def test_lint_gets_the_files_that_are_left(agent, lab):
    configure(lab, '[[lint.commands]]\nrun = ["true", "{files}"]\n')
    agent.read("notes.txt")
    body = HARMLESS + update("notes.txt", "+x", to="moved.txt") + "*** Delete File: README.md\n"
    agent.apply(body, "echo fine > harmless.txt; echo x >> notes.txt; mv notes.txt moved.txt; rm README.md")
    assert [launch.arguments for launch in agent.runner.launches] == [("true", "./harmless.txt", "./moved.txt")]


def test_a_patch_over_unsaved_and_ignored_files_is_kept_and_undone(agent, lab):
    names = ("draft.md", "local.txt", "target.txt")
    lab.write(".gitignore", "local.txt\n")
    for name in names:
        lab.write(name, f"only copy of {name}\n")
    agent.read(*names)
    body = HARMLESS + "*** Delete File: draft.md\n" + update("local.txt", "+x", to="target.txt")
    does = "echo fine > harmless.txt; rm draft.md; echo x >> local.txt; mv local.txt target.txt"
    assert agent.apply(body, does) == []
    agent.close()
    assert journals.is_held(lab, b"only copy of draft.md\n")
    lab.run("undo", "--json", "--session", "night")
    assert [(lab.project / name).read_text() for name in names] == [f"only copy of {name}\n" for name in names]
    assert not (lab.project / "harmless.txt").exists()


def test_a_file_that_is_added_beside_a_move_is_the_sessions_own(agent, lab):
    agent.apply(HARMLESS + update("notes.txt", to="moved.txt"), "echo fine > harmless.txt; mv notes.txt moved.txt")
    facts = agent.store.sessions.get("night").facts
    assert [lab.short(known.subject) for known in facts if known.fact is Fact.CREATED] == ["harmless.txt"]


def test_none_of_a_patchs_text_is_stored(agent, lab):
    agent.propose(update("protected/config.txt", "+private words"), "frozen")
    agent.read("notes.txt")
    agent.send(agent.event(patch(update("notes.txt", "+private words", to="moved.txt"))))
    agent.close()
    assert {(line["rule"], line["tool"], lab.short(line["path"])) for line in lab.ledger()} >= {
        ("frozen", "apply_patch", "protected/config.txt")
    }
    assert "private words" not in json.dumps(lab.ledger())
    assert journals.files_with(lab, "private words") == []


def test_the_summary_of_a_large_patch_has_no_text_and_tells_it_from_another(agent):
    one, other = (summary_of(agent.event(patch(update("a", f"+private {word}")))) for word in ("one", "other"))
    assert "private" not in repr(one)
    assert one.is_journaled
    assert fingerprint(one) != fingerprint(other)
