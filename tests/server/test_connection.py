"""A request means the same whether aiohttp reads it or its head is known."""

import asyncio
from contextlib import asynccontextmanager
from functools import partial

import pytest

from hookd.server import callers
from hookd.server.connection import MAX_KNOWN_HEADS, Connection, Door, Reply


class Echo:
    def __init__(self, path):
        self.path, self.door, self.admitted = path, Door(self.admit), 0
        self.may_answer = asyncio.Event()
        self.may_answer.set()

    def admit(self, request):
        self.admitted += 1
        return self.route if request.headers.get("Key", "").startswith("right") else Reply.refusal(403, "forbidden")

    async def route(self, body, caller):
        await self.may_answer.wait()
        if not body:
            raise ValueError
        return Reply(body, 400 if body == b"bad" else 200)

    @asynccontextmanager
    async def line(self, *pieces):
        reader, writer = await asyncio.open_unix_connection(self.path)
        try:
            await say(writer, *pieces)
            yield reader, writer
        finally:
            writer.close()

    async def ask(self, *pieces):
        async with self.line(*pieces) as (reader, _):
            return await answer(reader)


@pytest.fixture
async def echo(lab):
    """Its door knows the head of `request`."""
    echo = Echo(f"{lab.path}/run/test.sock")
    async with await asyncio.get_running_loop().create_unix_server(partial(Connection, echo.door), echo.path):
        assert await echo.ask(request(b"first")) == (200, b"first")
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


async def test_a_known_head_is_not_read_again_whatever_its_length(echo):
    bodies = (b"x", b"x" * 1000, b"a\r\n\r\nb", request(b"inner"))
    async with echo.line() as (reader, writer):
        for body in bodies:
            await say(writer, request(body))
            assert await answer(reader) == (200, body)
    assert echo.admitted == 1


@pytest.mark.parametrize("key", [b"wrong", b"righ", b"", b"wrong\r\nKey: right"])
async def test_any_other_head_is_judged_and_a_refused_one_is_never_learnt(echo, key):
    for _ in range(2):
        async with echo.line(request(b"x"), request(b"y", key)) as (reader, _):
            assert [await answer(reader), await answer(reader)] == [(200, b"x"), (403, b"forbidden")]
            assert await has_hung_up(reader)


async def test_a_request_may_be_cut_anywhere_between_whole_ones(echo):
    whole = request(b"0123456789ab")
    async with echo.line() as (reader, writer):
        for cut in range(len(whole)):
            await say(writer, whole[:cut], whole[cut:])
            assert await answer(reader) == (200, b"0123456789ab")
            await say(writer, request(b"next"))
            assert await answer(reader) == (200, b"next")


async def test_a_body_that_looks_like_a_request_stays_a_body(echo):
    inner = request(b"inner")
    assert await echo.ask(request(b"", length=len(inner)), inner) == (200, inner)


@pytest.mark.parametrize(
    ("message", "status"),
    [(request(b"bad"), 400), (request(b""), 500), (request(b"x", version=b"1.0"), 200)],
)
async def test_a_failure_and_the_old_protocol_end_the_connection(echo, message, status):
    echo.door.known.clear()
    for _ in ("read by aiohttp", "known"):
        async with echo.line(message) as (reader, _):
            assert (await answer(reader))[0] == status
            assert await has_hung_up(reader)
    assert echo.admitted == 2


async def test_replies_never_overtake_each_other(echo):
    async with echo.line(request(b"one") + request(b"two")) as (reader, _):
        assert [await answer(reader), await answer(reader)] == [(200, b"one"), (200, b"two")]
    echo.may_answer.clear()
    async with echo.line(request(b"one"), request(b"two", b"wrong")) as (reader, _):
        echo.may_answer.set()
        assert await answer(reader) == (200, b"one")
        assert await has_hung_up(reader)


async def test_only_so_many_heads_are_known(echo):
    for number in range(MAX_KNOWN_HEADS):
        await echo.ask(request(b"x", b"right%d" % number))
    assert len(echo.door.known) == MAX_KNOWN_HEADS


@pytest.mark.parametrize("key", [b"right", b"right, and new"])
async def test_only_a_caller_that_owes_something_is_dropped(echo, monkeypatch, key):
    monkeypatch.setattr(callers, "LOOK_SECONDS", 0.01)
    monkeypatch.setattr(callers, "DEADLINE_SECONDS", 0.5)
    watching = asyncio.create_task(callers.watch([echo.door]))
    async with echo.line(request(b"x")) as (resting, writer), echo.line(request(b"x")) as (stalling, staller):
        assert await answer(resting) == await answer(stalling)
        echo.may_answer.clear()
        async with echo.line(request(b"slow", key)) as (waiting, _):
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
            leaving = asyncio.create_task(callers.see_off([echo.door]))
            assert await has_hung_up(resting)
            await say(writer, b"c")
            assert not leaving.done()
            echo.may_answer.set()
            assert [await answer(waiting), await answer(arriving)] == [(200, b"a"), (200, b"bc")]
            await asyncio.wait_for(leaving, 2)
