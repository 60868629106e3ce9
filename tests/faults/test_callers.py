"""Callers that stall or hang up. Every connection goes to the test's own daemon."""

import json
import socket
from contextlib import ExitStack
from pathlib import Path

from hookd.server import listener
from tests.support.installed import wait_until

HALF_REQUESTS = (b"", b"POST /eve", b"POST /event HTTP/1.0\r\nContent-Length: 99\r\n\r\n{")


def call(home, request):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(home.record.socket)
    connection.sendall(request)
    return connection


def descriptors(home):
    return len(list(Path(f"/proc/{home.pid}/fd").iterdir()))


def test_they_neither_pile_up_nor_keep_a_successor_waiting(live):
    body = json.dumps(live.frozen_write()).encode()
    live.send(body)
    at_rest = descriptors(live)
    for request in (*HALF_REQUESTS, b"POST /event HTTP/1.0\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)) * 10:
        call(live, request).close()
    assert live.send(body).outcome == "deny"
    wait_until(lambda: descriptors(live) <= at_rest)

    with ExitStack() as stalled:
        for request in HALF_REQUESTS * 120:
            stalled.enter_context(call(live, request))
        assert live.send(body).outcome == "deny"
        # Not an exact count: the first call may still have been closing when `at_rest` was taken.
        wait_until(lambda: listener.MAX_STALLED - 8 <= descriptors(live) - at_rest <= listener.MAX_STALLED)
        stalled.enter_context(call(live, b""))
        Path(live.record.socket).unlink()
        assert live.send(body).outcome == "deny"  # the shim would give up, and ask, before the last caller's time is up
