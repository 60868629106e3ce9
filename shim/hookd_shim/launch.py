"""Finding, starting and calling the daemon, for the shim and the command line alike.

Two locks in the state folder keep order. The daemon holds `daemon.lock` for life, with its pid inside.
Whoever is starting one holds `start.lock`, and leaves the cause of a failure inside for those who waited.
"""

import fcntl
import os
import stat
import subprocess
import time
from dataclasses import dataclass
from io import IOBase

from hookd_shim.call import exchange, now

POLL_SECONDS = 0.005
GIVING_WAY = 503
"""The status with which a daemon that is about to exit sends a call on to its successor."""


class StartError(OSError):
    """The daemon could not be started."""


@dataclass(frozen=True)
class Daemon:
    """All that it takes to reach one daemon, or to start it."""

    command: list[str]
    environment: dict[str, str]
    state: str
    socket: str
    fallback_socket: str

    @property
    def lock(self) -> str:
        return f"{self.state}/daemon.lock"

    def usable_socket(self) -> str:
        return self.socket if can_hold_socket(os.path.dirname(self.socket)) else self.fallback_socket

    def pid(self) -> int | None:
        """The process that holds the lock, whether or not it answers. 0 until it has written its pid."""
        try:
            with open(self.lock) as lock:
                return None if try_lock(lock, fcntl.LOCK_SH) else int(lock.read() or 0)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def get(self, path: str, deadline: float) -> bytes | None:
        try:
            status, answer = exchange(self.usable_socket(), f"GET {path}", b"", deadline)
        except OSError:
            return None
        return answer if status == 200 else None

    def post(self, path: str, body: bytes, deadline: float, headers: str = "", *, retry: bool) -> tuple[int, bytes]:
        """Call the daemon, started if need be. With `retry`, call once more if it goes away meanwhile."""
        self.start(deadline)
        try:
            status, answer = exchange(self.usable_socket(), f"POST {path}", body, deadline, headers)
            if status != GIVING_WAY or not retry:
                return status, answer
        except (ConnectionError, FileNotFoundError):
            if not retry:
                raise
        return self.post(path, body, deadline, headers, retry=False)

    def start(self, deadline: float) -> None:
        """Return once a daemon answers."""
        if self._answers(deadline):
            return
        os.makedirs(self.state, mode=0o700, exist_ok=True)
        with open(f"{self.state}/start.lock", "a+", encoding="utf-8", errors="replace") as lock:
            arrived = os.fstat(lock.fileno()).st_mtime_ns
            while not try_lock(lock, fcntl.LOCK_EX):
                pause(deadline, "another process is still starting the daemon")
            lock.seek(0)
            if os.fstat(lock.fileno()).st_mtime_ns != arrived and (failure := lock.read()):
                raise StartError(failure)
            try:
                self._start_alone(deadline)
            except StartError as error:
                lock.truncate(0)
                lock.write(str(error))
                raise

    def _answers(self, deadline: float) -> bool:
        # A connection alone proves nothing: a daemon that is being killed still accepts one.
        return self.get("/daemon", deadline) is not None

    def _start_alone(self, deadline: float) -> None:
        output, child = f"{self.state}/start.log", None
        while not self._answers(deadline):
            if now() < deadline and self.pid() is None:
                if child is None:
                    child = self._spawn(output)
                elif child.poll() is not None:
                    with open(output, errors="replace") as file:
                        lines = file.read().strip().splitlines()
                    cause = lines[-1].removeprefix("hookd: ") if lines else f"exit status {child.returncode}"
                    raise StartError(f"the daemon cannot start: {cause}")
            pause(deadline, "the daemon did not answer in time")

    def _spawn(self, output: str) -> subprocess.Popen[bytes]:
        try:
            with open(output, "wb") as file:
                return subprocess.Popen(
                    self.command,
                    env=self.environment,
                    cwd="/",
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=file,
                    start_new_session=True,
                )
        except OSError as error:
            raise StartError(f"the daemon cannot start: {error.filename}: {error.strerror}") from error


def can_hold_socket(folder: str) -> bool:
    """Whether `folder` is this user's own, or can be made."""
    try:
        status = os.lstat(folder)
    except FileNotFoundError:
        return os.access(os.path.dirname(folder), os.W_OK | os.X_OK)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()


def try_lock(file: IOBase | int, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def pause(deadline: float, complaint: str) -> None:
    """One step of a wait that must end at `deadline`."""
    if now() >= deadline:
        raise TimeoutError(complaint)
    time.sleep(POLL_SECONDS)
