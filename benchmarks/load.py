"""A load generator that speaks to the daemon as the shim does, with one connection an event, or as the client does."""

import asyncio
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, cycle
from time import perf_counter

from hookd.store.installed.record import LOOPBACK_HOST, LOOPBACK_PATH, SECRET_HEADER, Loopback
from tests.support.lab import Lab


def request(event: dict[str, object]) -> bytes:
    body = json.dumps(event).encode()
    return b"POST /event HTTP/1.0\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)


def calls(lab: Lab, commands: Sequence[str], session: str) -> Iterator[bytes]:
    """The events before and after each command, for ever."""
    for number, command in zip(count(), cycle(commands)):
        event = lab.event("PreToolUse", "Bash", {"command": command}, session_id=session, tool_use_id=str(number))
        yield request(event)
        yield request(event | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "text"}})


class _Exchange(asyncio.Protocol):
    def __init__(self, message: bytes, done: asyncio.Future[bytes]) -> None:
        self._message, self._done, self._answer = message, done, b""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        transport.write(self._message)

    def data_received(self, data: bytes) -> None:
        self._answer += data

    def connection_lost(self, error: Exception | None) -> None:
        self._done.set_result(self._answer)


async def exchange(socket: str, message: bytes) -> float:
    """Milliseconds until the answer."""
    loop, start = asyncio.get_running_loop(), perf_counter()
    done = loop.create_future()
    await loop.create_unix_connection(lambda: _Exchange(message, done), socket)
    answer = await done
    assert answer[9:12] == b"200", answer
    return (perf_counter() - start) * 1000


async def play(socket: str, messages: Iterable[bytes], pause: float = 0, delay: float = 0) -> list[float]:
    await asyncio.sleep(delay)
    times = []
    for message in messages:
        times.append(await exchange(socket, message))
        if pause:
            await asyncio.sleep(max(pause - times[-1] / 1000, 0))
    return times


async def play_on_port(loopback: Loopback, messages: Iterable[bytes]) -> None:
    """As the client does with the `http` transport: on one connection."""
    head = (
        f"POST {LOOPBACK_PATH} HTTP/1.1\r\nHost: {loopback.address}\r\n{SECRET_HEADER}: {loopback.secret}\r\n".encode()
    )
    reader, writer = await asyncio.open_connection(LOOPBACK_HOST, loopback.port)
    for message in messages:
        writer.write(head + message.partition(b"\r\n")[2])
        answer = await reader.readuntil(b"\r\n\r\n")
        assert answer[9:12] == b"200", answer
        await reader.readexactly(int(answer.partition(b"Content-Length: ")[2].partition(b"\r")[0]))
    writer.close()
