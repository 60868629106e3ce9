"""HTTP and GraphQL requests that delete something on another host."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from hookd.analysis.requests import HttpRequest, request_of
from hookd.analysis.statements.code import Code
from hookd.analysis.statements.http import harmful_request, request_in
from hookd.api import HOLE, Call, Finding, Run
from hookd.catalogue.names import program_of
from hookd.model.hosts import host_of
from hookd_policies.destructive.databases import questions
from hookd_policies.destructive.scripts import Script, fed_texts, text_of
from hookd_policies.destructive.settings import DestructiveSettings


def remote_deletes(call: Call, scripts: Iterable[Script], settings: DestructiveSettings) -> Iterator[Finding]:
    for run in call.runs:
        if request := request_of(run):
            yield from deletes_in(program_of(run), _with_uploads(request, run, call), settings)
    for script in scripts:
        if script.language == "code" and (request := request_in(Code(script.text))):
            yield from deletes_in(program_of(script.run), request, settings)


def deletes_in(sender: str, request: HttpRequest, settings: DestructiveSettings) -> Iterator[Finding]:
    if urls := request.remote_urls:
        yield from questions(sender, harmful_request(request, urls), [host_of(url) for url in urls], settings)


def _with_uploads(request: HttpRequest, run: Run, call: Call) -> HttpRequest:
    if not request.remote_urls or HOLE in run.folder:
        return request
    texts = [text_of(call.host.resolve(name, run.folder), call) for name in request.files]
    return replace(request, body=(*request.body, *texts, *(fed_texts(run, call) if request.sends_input else ())))
