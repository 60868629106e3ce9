"""HTTP on one socket: refusals, failures, stalled callers and closing."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from hookd.model.client import BadEvent
from hookd.server import listener
from hookd_shim.call import MAX_EVENT_BYTES


class Echo:
    def __init__(self, path):
        self.path, self.listener = path, listener.Listener(self.router)
        self.may_answer = asyncio.Event()
        self.may_answer.set()

    def router(self, request):
        if request.headers.get("Key") != "right":
            raise web.HTTPForbidden(text="forbidden")
        return self.route

    async def route(self, body):
        await self.may_answer.wait()
        if not body:
            raise ValueError
        if body == b"bad":
            raise BadEvent("bad", None)
        return body

    @asynccontextmanager
    async def line(self, *pieces):
        reader, writer = await asyncio.open_unix_connection(self.path)
        try:
            await say(writer, *pieces)
            yield reader, writer
        finally:
            writer.close()


@pytest.fixture
async def echo(lab):
    echo = Echo(f"{lab.path}/run/test.sock")
    async with await asyncio.get_running_loop().create_unix_server(echo.listener, echo.path):
        yield echo


def request(body, key=b"right", length=None, version=b"1.1"):
    head = b"POST / HTTP/%b\r\nHost: x\r\nContent-Length: %d\r\nKey: %b\r\n\r\n" % (version, length or len(body), key)
    return head + body


async def say(writer, *pieces):
    for piece in pieces:
        writer.write(piece)
        await asyncio.sleep(0.01)


async def answer(reader):
    async with asyncio.timeout(10):
        head = await reader.readuntil(b"\r\n\r\n")
        return int(head[9:12]), await reader.readexactly(int(head.split(b"Content-Length: ")[1].split()[0]))


async def has_hung_up(reader):
    return await asyncio.wait_for(reader.read(), 10) == b""


async def test_each_request_on_a_connection_is_admitted_by_itself(echo):
    async with echo.line(request(b"x"), request(b"y", b"wrong")) as (reader, _):
        assert [await answer(reader), await answer(reader)] == [(200, b"x"), (403, b"forbidden")]
        assert await has_hung_up(reader)


@pytest.mark.parametrize(("key", "status"), [(b"wrong", 403), (b"right", 413)])
async def test_a_refusal_does_not_wait_for_the_body(echo, key, status):
    async with echo.line(request(b"", key, length=MAX_EVENT_BYTES + 1)) as (reader, _):
        assert (await answer(reader))[0] == status


@pytest.mark.parametrize(
    ("message", "status"),
    [(request(b"bad"), 400), (request(b""), 500), (request(b"x", version=b"1.0"), 200)],
)
async def test_a_failure_and_the_old_protocol_end_the_connection(echo, message, status):
    async with echo.line(message) as (reader, _):
        assert (await answer(reader))[0] == status
        assert await has_hung_up(reader)


async def test_only_a_caller_that_owes_something_is_dropped(echo, monkeypatch):
    monkeypatch.setattr(listener, "CHECK_SECONDS", 0.01)
    monkeypatch.setattr(listener, "DEADLINE_SECONDS", 0.5)
    watching = asyncio.create_task(echo.listener.keep_dropping_stalled())
    async with echo.line(request(b"x")) as (resting, writer), echo.line(request(b"x")) as (stalling, staller):
        assert await answer(resting) == await answer(stalling)
        echo.may_answer.clear()
        async with echo.line(request(b"slow")) as (waiting, _):
            await say(staller, request(b"half", length=9))
            assert await has_hung_up(stalling)
            echo.may_answer.set()
            assert await answer(waiting) == (200, b"slow")
        await say(writer, request(b"again"))
        assert await answer(resting) == (200, b"again")
    watching.cancel()


async def test_a_daemon_that_leaves_first_answers_what_has_begun(echo):
    async with echo.line(request(b"x")) as (resting, _):
        await answer(resting)
        echo.may_answer.clear()
        async with echo.line(request(b"a")) as (waiting, _), echo.line(request(b"b", length=2)) as (arriving, writer):
            leaving = asyncio.create_task(echo.listener.drain())
            assert await has_hung_up(resting)
            await say(writer, b"c")
            assert not leaving.done()
            echo.may_answer.set()
            assert [await answer(waiting), await answer(arriving)] == [(200, b"a"), (200, b"bc")]
            await asyncio.wait_for(leaving, 2)
