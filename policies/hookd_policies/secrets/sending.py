"""Secrets that a command would send to another machine."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hookd.analysis.requests import HttpRequest, request_of
from hookd.api import Decision, Fetch, Finding, Run
from hookd.catalogue.transfers import Sender, sender_of
from hookd.model.effects import HOLE, Cause
from hookd.model.hosts import host_of, is_loopback
from hookd_policies.secrets.flow import Flow, Origin, Source, input_of, options_of
from hookd_policies.secrets.folders import paths_named

REMEDY = "Leave the secret out of what is sent, or let the user send it."

# A header, or a field of a query or a form, that is meant for a credential.
_CREDENTIAL_FIELD = re.compile(
    r"""(?i)(?:authorization|cookie|token|key|secret|auth|password)["']? ?[:=]|://[^/\s]{1,400}@"""
)
_FILE_PREFIX = re.compile(r"--?[\w-]+=|@|(?i:fileb?://|file:|open:)")
_ENVIRONMENT_IN_CODE = re.compile(r"(?<!\bin )(?<!env=)\b(?:os\.environ|process\.env)(?![\w.?\[])")
_PLAIN_HOST = re.compile(r"[\w.:-]{1,60}")


def sent_secrets(flow: Flow) -> Iterator[Finding]:
    for source, place, origins in _transfers(flow):
        if origin := next(origins, None):
            problem = f"`{flow.call.quote(source)}` would send {origin.name} to {place}"
            yield Finding(origin.path, problem, REMEDY, Decision.ASK)


def _transfers(flow: Flow) -> Iterator[tuple[str, str, Iterator[Origin]]]:
    """For each step that sends something: its source, where to, and the secrets in it."""
    for effect in flow.call.effects:
        if isinstance(effect, Fetch) and effect.cause is Cause.OUTPUT_REDIRECTION:
            if place := _remote_place(effect.url):
                yield effect.source, place, flow.origins([effect.step.id])
        elif not isinstance(effect, Run):
            continue
        elif request := request_of(effect):
            if urls := request.remote_urls:
                place = "another host" if _is_built(urls[0], effect) else _remote_place(urls[0])
                yield effect.source, place, _in_request(flow, effect, request)
        elif sender := sender_of(effect):
            place, sources = _sent_by(flow, effect, sender)
            if place:
                yield effect.source, place, flow.origins(sources)


def _is_built(address: str, run: Run) -> bool:
    """Whether a program's output is in the address. A message must not repeat that, since it may be the secret."""
    return any(_is_among(word, [address]) for word, _ in run.pipes.words)


def _in_request(flow: Flow, run: Run, request: HttpRequest) -> Iterator[Origin]:
    names = [name for file in request.files for name in (file, *file.strip("{}").split(","))]
    yield from flow.origins(paths_named(names, run.folder, flow.call))
    if request.sends_input:
        yield from flow.origins(input_of(run))
    texts = (*request.body, *request.headers, *request.urls)
    for word, pipe in run.pipes.words:
        if _is_among(word, request.files):
            yield from flow.origins([pipe] if "/dev/fd/" in word else [])
        elif _is_among(word, texts) and word not in request.logins:
            is_for_credential = _CREDENTIAL_FIELD.search(word)
            yield from (origin for origin in flow.origins([pipe]) if not (is_for_credential and origin.is_one_value))


def _is_among(word: str, values: Iterable[str]) -> bool:
    """An option may be attached to its value, and a URL may have been completed."""
    return any(word.endswith(value) or value.endswith(word) for value in values if value)


def _sent_by(flow: Flow, run: Run, sender: Sender) -> tuple[str, list[Source]]:
    """The place, which is empty for this machine, and what goes there."""
    operands = options_of(run, sender).operands
    if sender.copies:
        *files, target = operands or [""]
        place = _remote_place(target) if re.match(sender.copies, target) else ""
    else:
        files = _file_words(run.arguments[1:], operands) if sender.files else []
        place = sender.to or (_remote_place(operands[0]) if operands else "")
    words = [pipe for word, pipe in run.pipes.words if word in operands and (sender.words or "/dev/fd/" in word)]
    if place and not sender.to and any(_is_built(operand, run) for operand in operands):
        place = "another host"
    paths = flow.with_members(paths_named(files, run.folder, flow.call), run) if place else ()
    read = flow.files_read(run) if sender.reads else []
    if sender.reads and any(map(_ENVIRONMENT_IN_CODE.search, run.arguments)):
        read = [*read, "/proc/self/environ"]
    return place, [*paths, *read, *words, *input_of(run)]


def _file_words(words: Sequence[str], operands: Sequence[str]) -> list[str]:
    attached = [word for word in words if word.startswith("--") and "=" in word]
    names = [word[prefix.end() :] if (prefix := _FILE_PREFIX.match(word)) else word for word in (*operands, *attached)]
    return [name for name in names if " " not in name.rpartition("/")[2]]  # a sentence may end in `.env`


def _remote_place(address: str) -> str:
    """What a message calls the host, or nothing if it is this machine."""
    host = host_of(address)
    if is_loopback(host):
        return ""
    is_plain = HOLE not in host and _PLAIN_HOST.fullmatch(host) and not host.isdecimal()
    return host if is_plain else "another host"
