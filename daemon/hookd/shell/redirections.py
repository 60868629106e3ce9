"""What redirections read and write, and where they send a command's streams."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from hookd.model.effects import HOLE, Cause, FileEffect
from hookd.model.views import Lines
from hookd.shell.expansion import Expander
from hookd.shell.recorder import Recorder
from hookd.shell.state import State
from hookd.shell.syntax.nodes import Redirect
from hookd.shell.values import Stream, sweep_of

if TYPE_CHECKING:
    from hookd.shell.interpreter import Shell

_SOCKET = re.compile(r"/dev/(tcp|udp)/([^/]+)/([^/]+)")


class Redirections:
    """Points the shell's streams elsewhere until `restore`."""

    def __init__(self, shell: Shell, state: State, redirects: Iterable[Redirect]) -> None:
        self._shell = shell
        self._state = state
        self._streams = shell.stdin, shell.stdout
        self._written: list[tuple[FileEffect, Stream]] = []
        for redirect in redirects:
            self._apply(redirect)

    def _apply(self, redirect: Redirect) -> None:
        operator, target = redirect.operator, redirect.target
        if operator in (">&", "<&") and target.literal is not None and target.literal.rstrip("-") in "0123456789":
            self._duplicate(redirect, target.literal)
            return
        words = Expander(self._shell, self._state)
        start = len(self._shell.provenance.expanded)
        if redirect.heredoc:
            with self._shell.setting(within=()):
                body = words.text(redirect.heredoc.body)
            self._feed_text(redirect, body, start)
        elif operator == "<<<":
            self._feed_text(redirect, words.text(target) + "\n", start)
        else:
            # Bash refuses a target that expands to several words; zsh uses them all.
            paths = words.fields([target])
            if target.literal is None:
                self._shell.expanded_words.update(paths)
            if "posix" in self._state.options and sweep_of(paths) == target.source and "$(" not in target.source:
                paths.append(words.text(target))  # some shells that answer to `sh` expand no glob here
            for path in paths:
                if operator in (">&", "<&") and (path.rstrip("-").isdecimal() or path in ("-", HOLE)):
                    self._duplicate(redirect, path)
                else:
                    self._open(redirect, path)

    def restore(self) -> None:
        self._shell.stdin, self._shell.stdout = self._streams
        for effect, content in self._written:
            effect.content, effect.producers = content.plain_text(), content.producers

    def _duplicate(self, redirect: Redirect, target: str) -> None:
        if redirect.operator == ">&" and redirect.descriptor in ("", "1") and target != "1":
            self._shell.stdout = self._shell.terminal if target == "2" else self._shell.sockets.get(target, Stream())
        elif redirect.operator == "<&":
            self._feed(redirect, Stream(HOLE))

    def _feed(self, redirect: Redirect, stream: Stream) -> None:
        if redirect.descriptor in ("", "0"):
            self._shell.stdin = stream

    def _feed_text(self, redirect: Redirect, text: str, start: int) -> None:
        stream = Stream(text)
        stream.holds = self._shell.provenance.take(start)
        self._feed(redirect, stream)

    def _connect(self, redirect: Redirect, recorder: Recorder, protocol: str, host: str, port: str) -> None:
        recorder.fetch(f"{protocol}://{host}:{port}")
        socket = self._shell.sockets[redirect.descriptor] = Stream()
        socket.pipe = recorder.step.id
        if redirect.descriptor in ("", "1") and redirect.operator != "<>":
            self._shell.stdout = socket

    def _open(self, redirect: Redirect, path: str) -> None:
        operator = redirect.operator
        takes_output = redirect.descriptor in ("", "1") and operator[0] != "<"
        if path == "/dev/null":
            if takes_output:
                self._shell.stdout = Stream()
            elif operator == "<":
                self._feed(redirect, Stream())
            return
        recorder = self._recorder(redirect)
        if ">" in operator and (socket := _SOCKET.fullmatch(path)):
            self._connect(redirect, recorder, *socket.groups())
        elif operator == "<":
            stream = recorder.contents(path)
            stream.pipe = stream.pipe if path.startswith("/dev/fd/") else recorder.step.id
            stream.is_typed = recorder.is_typed(path)
            stream.reads += filter(None, [recorder.read(path)])
            stream.views = [(read, Lines()) for read in stream.reads]
            self._feed(redirect, stream)
        elif operator == "<>":
            recorder.edit(path)
        elif path == "/dev/stderr":
            self._duplicate(Redirect(redirect.descriptor, ">&", redirect.target), "2")
        elif path != "/dev/stdout":
            content = Stream(HOLE)
            content.pipe = recorder.step.id
            effect = recorder.write(path, content, append=operator.endswith(">>"))
            if takes_output:
                content.chunks.clear()
                self._shell.stdout = content
                self._written += [(effect, content)] if effect else []

    def _recorder(self, redirect: Redirect) -> Recorder:
        """A redirection is a step of its own: the shell opens the file, whatever the program is."""
        shell, label = self._shell, redirect.descriptor + redirect.operator
        recorder = Recorder(shell, self._state.cwd, label, f"{label} {redirect.target.source}", _cause(redirect))
        recorder.step = shell.steps.at(redirect, recorder.source, shell.step, shell.within)
        return recorder


def _cause(redirect: Redirect) -> Cause:
    if ">" in redirect.operator:
        return Cause.OUTPUT_REDIRECTION
    return Cause.INPUT_REDIRECTION if redirect.descriptor in ("", "0") else Cause.SHELL
