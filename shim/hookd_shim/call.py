"""The usual path of a call. Every call pays for these imports, so whatever can wait is in `cold`."""

import _socket
import posix
import sys

MAX_EVENT_BYTES = 64 << 20
DEADLINE_SECONDS = 8
# The daemon repeats this while a linter or a gate runs, and each time the deadline starts anew.
STILL_WORKING = b"HTTP/1.1 102 Processing\r\n\r\n"
OF_THE_CLIENT = (b"AI_AGENT", b"CLAUDECODE", b"CLAUDE_CODE_SHELL", b"CLAUDE_PID", b"CLAUDE_PROJECT_DIR")
FORWARDED = (b"PATH", b"TMPDIR", b"SHELL", b"CLAUDE_CODE_SESSION_ATTENDED", *OF_THE_CLIENT)


def now() -> float:
    return posix.times().elapsed


def check_private(folder: str) -> None:
    status = posix.lstat(folder)
    if status.st_uid != posix.geteuid() or status.st_mode & 0o170077 != 0o040000:
        raise PermissionError(f"{folder} is not a private folder of this user")


def exchange(socket: str, request: str, body: bytes, deadline: float, headers: str = "") -> tuple[int, bytes]:
    """The status and the whole body of the answer to a request such as `GET /status`."""
    check_private(socket.rpartition("/")[0])
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(max(deadline - now(), 0.01))
        connection.connect(socket)
        connection.sendall(f"{request} HTTP/1.0\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        chunks: list[bytes] = []
        while chunk := connection.recv(65536):
            if not chunks and (whole := answer_in(chunk)):
                return whole  # without waiting for the daemon to hang up
            chunks.append(chunk)
            if chunk.startswith(STILL_WORKING):
                deadline = now() + DEADLINE_SECONDS
            elif now() >= deadline:
                raise TimeoutError
            connection.settimeout(max(deadline - now(), 0.01))
    finally:
        connection.close()
    if whole := answer_in(b"".join(chunks)):
        return whole
    raise ConnectionResetError("the daemon's answer was cut off")


def answer_in(received: bytes) -> tuple[int, bytes] | None:
    head, blank_line, answer = received.replace(STILL_WORKING, b"").partition(b"\r\n\r\n")
    is_whole = blank_line and head[9:12].isdigit() and b"Content-Length: %d" % len(answer) in head.split(b"\r\n")
    return (int(head[9:12]), answer) if is_whole else None


def relay() -> None:
    """Pass the event on stdin to the daemon, and print its reply."""
    deadline = now() + DEADLINE_SECONDS
    event = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
    path = "/".join(["/event", *sys.argv[2:3]])
    variables = b"\0".join([name + b"=" + posix.environ[name] for name in FORWARDED if name in posix.environ])
    headers = f"Hookd-Environment: {variables.hex()}\r\n"
    outcome: tuple[int, bytes] | OSError | None = None
    if len(event) <= MAX_EVENT_BYTES:
        try:
            outcome = exchange(sys.argv[1], f"POST {path}", event, deadline, headers)
        except OSError as error:
            outcome = error
    if isinstance(outcome, tuple) and outcome[0] == 200:
        reply = outcome[1]
    else:
        from hookd_shim.cold import recover

        reply = recover(path, event, headers, deadline, outcome)
    sys.stdout.buffer.write(reply)
    sys.stdout.buffer.flush()
