"""What an HTTP client would send, and where, read from its arguments."""

import re
from functools import cache

from msgspec import Struct

from hookd.catalogue.http_clients import HttpClient, http_clients
from hookd.catalogue.names import program_of
from hookd.model.effects import Run
from hookd.model.hosts import host_of, is_loopback
from hookd.shell.options import Options, Parsed
from hookd.shell.programs.downloads import CURL_OPTIONS, WGET_OPTIONS

METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})

_MODELLED_OPTIONS = {"curl": CURL_OPTIONS, "wget": WGET_OPTIONS, "wget2": WGET_OPTIONS}
_STANDARD_INPUT = frozenset({"-", ".", "/dev/stdin"})
_ATTACHED_FILE = re.compile(r"(?:[\w.\[\]-]*+(?::?=|==)?@|[\w-]++=<)\"?([^;\"]+)")
_HEADER_ITEM = re.compile(r"[\w-]+:(?!=)")


class HttpRequest(Struct, frozen=True):
    method: str  # in upper case
    urls: tuple[str, ...]
    body: tuple[str, ...] = ()  # the texts and `name=value` fields that the arguments give
    files: tuple[str, ...] = ()  # those whose content is sent, as the command spells them
    sends_input: bool = False  # standard input is sent too
    headers: tuple[str, ...] = ()
    logins: tuple[str, ...] = ()  # passwords, tokens and cookies

    @property
    def remote_urls(self) -> list[str]:
        """Those that lead to another machine, or to one that is not known."""
        return [url for url in self.urls if not url.startswith("file:") and not is_loopback(host_of(url))]


def request_of(run: Run) -> HttpRequest | None:
    """None for a program that is no HTTP client, or that would send nothing."""
    program = program_of(run)
    client = http_clients().get(program)
    if client is None or run.arguments[1 : 1 + len(client.subcommand)] != client.subcommand:
        return None
    options = _options_of(program).parse(run.arguments[1 + len(client.subcommand) :])
    if options.has("help", "version", "offline"):
        return None

    method, urls, items = _split_operands(client, options)
    data = [*options.values("data"), *(item for item in items if not _HEADER_ITEM.match(item))]
    headers = [*options.values("header"), *filter(_HEADER_ITEM.match, items)]
    body = [*options.values("body"), *(text for text in data if not _ATTACHED_FILE.match(text))]
    files = [match[1] for text in (*data, *headers) if (match := _ATTACHED_FILE.match(text))]
    files += options.values("file") + options.values("upload")
    usual_method = "POST" if (body or files) and not options.has("get") else "GET"
    return HttpRequest(
        method=(method or ("PUT" if options.has("upload") else usual_method)).upper(),
        urls=tuple(_full_url(url, options.value("host") or client.host) for url in urls),
        body=tuple(body),
        files=tuple(file for file in files if file not in _STANDARD_INPUT),
        sends_input=not _STANDARD_INPUT.isdisjoint(files) or (client.sends_input and not options.has("ignore-stdin")),
        headers=tuple(headers),
        logins=tuple(options.values("login")),
    )


@cache
def _options_of(program: str) -> Options:
    return Options(f"{_MODELLED_OPTIONS.get(program, '')} {http_clients()[program].options}")


def _split_operands(client: HttpClient, options: Parsed) -> tuple[str, list[str], list[str]]:
    """The method, if one is given, the URLs, and items such as HTTPie's `name=value`."""
    method, operands = options.value("method") or client.method, options.operands
    if client.operands == "urls":
        return method, operands + options.values("url"), []
    if len(operands) > 1 and operands[0].upper() in METHODS:
        method, *operands = operands
    return method, operands[:1], operands[1:]


def _full_url(url: str, host: str) -> str:
    if url.startswith(":"):  # HTTPie's short form
        return f"localhost{url}"
    return f"https://{host}/{url.lstrip('/')}" if host and "://" not in url else url
