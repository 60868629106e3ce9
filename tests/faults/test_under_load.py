import json
import os
import re
import signal
import time
from collections import Counter
from random import Random

from hookd.setup.install import calling
from tests.faults.load import frozen_writes, refusal_id
from tests.setup.install.test_package import pip, source  # noqa: F401
from tests.support.installed import installed_home, wait_until


def wait_for_a_refusal(replies):
    seen = len(replies)
    wait_until(lambda: any(map(refusal_id, replies[seen:])))


def test_kill_9_lets_nothing_through_and_loses_no_refusal(live, request):
    random, kills, killed = Random(1), 200 if request.config.getoption("--long") else 4, {None, 0}
    with frozen_writes(live) as replies:
        for _ in range(kills):
            pid = wait_until(lambda: (pid := live.pid) not in killed and pid)
            if random.random() < 0.8:  # otherwise it dies while it starts
                wait_for_a_refusal(replies)
            time.sleep(random.uniform(0, 0.1))
            os.kill(pid, signal.SIGKILL)
            killed.add(pid)
        wait_until(lambda: live.pid not in killed)
        wait_for_a_refusal(replies)

    outcomes = Counter(reply.outcome for reply in replies)
    ledgers = [*live.project.glob(".harness/ledger.jsonl*"), *live.path.glob(".local/state/hookd/ledger.jsonl*")]
    recorded = {json.loads(line)["id"] for ledger in ledgers for line in ledger.read_bytes().splitlines()}
    delivered = {refusal_id(reply) for reply in replies if reply.outcome == "deny" or refusal_id(reply)}
    print(f"{kills} kills, {dict(outcomes)}, {len(delivered)} refusals delivered, {len(recorded)} recorded")
    assert set(outcomes) <= {"deny", "ask"}
    assert delivered
    assert delivered <= recorded


def test_a_removed_socket_costs_no_verdict(live):
    with frozen_writes(live) as replies:
        first = live.pid
        wait_for_a_refusal(replies)
        os.unlink(live.record.socket)
        wait_until(lambda: live.pid not in (first, None))
        wait_for_a_refusal(replies)
    assert set(map(refusal_id, replies)) <= {line["id"] for line in live.ledger()}


def test_an_upgrade_lets_nothing_through(long, source):  # noqa: F811
    with installed_home(pip(source, "install", str(source))) as home, frozen_writes(home) as replies:
        wait_for_a_refusal(replies)
        project = source / "pyproject.toml"
        project.write_text(re.sub(r'(?m)^version = ".*"', 'version = "99.0"', project.read_text()))
        pip(source, "install", "--reinstall-package", "hookd", str(source))
        wait_until(lambda: json.loads(calling.get(home.places, "/daemon") or "{}").get("version") == "99.0")
        wait_for_a_refusal(replies)
    assert {reply.outcome for reply in replies} <= {"deny", "ask"}
