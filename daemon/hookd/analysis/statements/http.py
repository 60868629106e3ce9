"""HTTP requests that delete: by their method, their path, or the GraphQL or SQL that they carry."""

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from hookd.analysis.requests import HttpRequest
from hookd.analysis.statements import Statement
from hookd.analysis.statements.code import Code
from hookd.analysis.statements.sql import harmful_sql
from hookd.model.text import words_of

_DELETING = frozenset(
    {"delete", "destroy", "drop", "purge", "wipe", "truncate", "erase", "remove", "flushall", "flushdb"}
)
# Things that hold no data, or are easily made again.
_SLIGHT = (
    "cache|label|reaction|star|starred|assignee|reviewer|requested_reviewer|following|scroll|pit|lock|session|tag|ref"
    "|subscription|draft|preview"
)
_SLIGHT_WORD = re.compile(rf"(?:{_SLIGHT})s?")
_SLIGHT_PATH = re.compile(
    r"/(?:caches?|labels|reactions|assignees|requested_reviewers|lock|sessions?|logout|_search/scroll|_pit)(?:/[^/]*)?/?$"
    r"|/git/refs/(?:tags/|heads/(?!main$|master$))|/user/(?:starred|following)/"
)
_URL = re.compile(r"(?:[^/?#]*+//)?[^/?#]*+([^?#]*+)\??([^#]*)")
_OVERRIDE = re.compile(r"(?i)(?:x-(?:http-)?method(?:-override)?: ?|\b_method=)delete\b")
_ACTION = re.compile(r"(?i)(?:^|&)action=(?:delete|terminate)|<delete>\s*+<query>|\"delete\" ?: ?\{ ?\"query\"")
_QUERY_FIELD = re.compile(
    r'"(?:query|sql|stmt|statement|q)"\s*+:\s*+"((?:[^"\\]|\\.)*+)|(?:^|&)(?:query|sql|q)=([^&]*+)'
)
_MUTATION = re.compile(r"\bmutation\b\s*+\w*+\s*+(?=[({])")
_GRAPHQL_TOKEN = re.compile(r"[(){}]|\w++(?!\s*+:)")

_LIBRARY_DELETE = re.compile(
    r"\b(?:requests|httpx|axios|got|ky|HTTParty|Faraday|RestClient|Http)(?:\.|::)delete\b|HTTP::Delete"
)
_METHOD_STRING = re.compile(r"(?:(?:\bmethod|<\d+>) ?[:=]>? ?|\b[rR]equest\(\s*+|CUSTOMREQUEST, ?)<(\d+)>")
_DELETED_URL = re.compile(r"(?:\.|->)delete\(\s*+[a-z]?<(\d+)>")
_SENDS = re.compile(
    r"\b(?:fetch|urlopen|requests|httpx|axios|got|ky|urllib3|HTTPS?Connection|Net::HTTP|curl_exec)\b|\.request\("
)
_URL_STRING = re.compile(r"https?://\S+$|localhost\b|127\.0\.0\.1")


def harmful_request(request: HttpRequest, urls: list[str]) -> Iterator[Statement]:
    paths, queries = zip(*(_URL.findall(url)[0] for url in urls), strict=True)
    texts = [*map(unquote_plus, queries), *request.body]
    if request.method == "DELETE" or any(map(_OVERRIDE.search, (*request.headers, *texts))):
        if not all(map(_SLIGHT_PATH.search, paths)):
            yield Statement("http.delete", "DELETE")
    elif request.method in ("POST", "PUT") and any((*map(_is_deleting_path, paths), *map(_ACTION.search, texts))):
        yield Statement("http.delete", f"{request.method} to delete")
    may_run_sql = request.method != "GET" and not all("search" in path for path in paths)
    for text in texts:
        yield from harmful_graphql(text)
        if may_run_sql:
            fields = (
                json.replace("\\n", "\n").replace('\\"', '"') or form for json, form in _QUERY_FIELD.findall(text)
            )
            yield from harmful_sql("\n;\n".join(fields) or text)


def harmful_graphql(text: str) -> Iterator[Statement]:
    """The top fields of a mutation whose names say that they delete."""
    for mutation in _MUTATION.split(text.replace("\\n", " "))[1:]:
        depth = parentheses = 0
        for token in _GRAPHQL_TOKEN.findall(mutation):
            parentheses += (token == "(") - (token == ")")
            depth += 0 if parentheses else (token == "{") - (token == "}")
            if depth == 1 and not parentheses and _says_delete(words_of(token)):
                yield Statement("graphql.delete", f"mutation {token}")
            elif token == "}" and depth == parentheses == 0:
                break


def request_in(code: Code) -> HttpRequest | None:
    """The request that inline code sends, taken as a whole: any URL in it may be the one."""
    deleted = [url for url in code.strings_at(_DELETED_URL) if _URL_STRING.match(url)]
    if deleted:
        return HttpRequest("DELETE", tuple(deleted))
    deletes = _LIBRARY_DELETE.search(code.outline)
    if not (deletes or _SENDS.search(code.outline)):
        return None
    methods = set(map(str.upper, code.strings_at(_METHOD_STRING)))
    urls = tuple(filter(_URL_STRING.match, code.strings)) or ("",)
    method = "POST" if ".post(" in code.outline or "POST" in methods else "GET"
    return HttpRequest(
        "DELETE" if deletes or "DELETE" in methods else method, urls, body=tuple(filter(_MUTATION.search, code.strings))
    )


def _is_deleting_path(path: str) -> bool:
    """Such as `/logs/_delete_by_query`, `/documents:batchDelete` or `/api/conversations.delete`."""
    words = words_of(re.split("[/:.]", path.rstrip("/"))[-1])
    return _says_delete(words) and words[0] in (*_DELETING, "batch", "bulk") and "cache" not in path


def _says_delete(words: list[str]) -> bool:
    return not _DELETING.isdisjoint(words) and not any(map(_SLIGHT_WORD.fullmatch, words))
