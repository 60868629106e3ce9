import shlex

import pytest

from hookd.analysis.requests import request_of
from hookd.model.effects import WHOLE_CALL, Cause, Run


def request(command):
    words = tuple(shlex.split(command))
    return request_of(Run(WHOLE_CALL, Cause.PROGRAM, words[0], words[0], command, True, (), words, "/"))


@pytest.mark.parametrize(
    ("command", "method", "url", "files"),
    [
        ("curl -sSXdelete -o out -m 5 a.example/1", "DELETE", "a.example/1", ()),
        ("curl -F 'f=@a.txt;type=text/plain' --url a.example", "POST", "a.example", ("a.txt",)),
        ("curl --data-raw @a.txt -d to=me@b.example a.example", "POST", "a.example", ()),
        ("curl -T a.txt a.example", "PUT", "a.example", ("a.txt",)),
        ("wget -qO- --method=PUT --body-file a.txt a.example", "PUT", "a.example", ("a.txt",)),
        ("http -a me:pw delete a.example/1 X-Key:k", "DELETE", "a.example/1", ()),
        ("xh :3000/up f@a.txt g=@b.txt", "POST", "localhost:3000/up", ("a.txt", "b.txt")),
        ("gh api gists --input a.json -q .id", "POST", "https://api.github.com/gists", ("a.json",)),
        ("az rest -m delete -u /subscriptions/1", "DELETE", "https://management.azure.com/subscriptions/1", ()),
    ],
)
def test_arguments_are_read_as_the_client_reads_them(command, method, url, files):
    found = request(command)
    assert (found.method, found.urls, found.files) == (method, (url,), files)


@pytest.mark.parametrize("command", ["gh pr list", "curl --help", "http --offline DELETE a.example", "ls"])
def test_nothing_is_sent(command):
    assert request(command) is None


def test_input_is_sent_only_on_request():
    assert request("curl -d @- a.example").sends_input
    assert not request("curl -d x a.example").sends_input


def test_loopback_is_not_remote():
    found = request("curl localhost:1 http://127.0.0.2 'http://[::1]/' app.localhost localhost.a.example 127.a.example")
    assert found.remote_urls == ["localhost.a.example", "127.a.example"]
