"""What turning a tool's input into a request has in common for all clients."""

import posixpath
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from hookd.model.events import Converse, FetchUrl, Request, RunShell, UseOtherTool

Input = TypeVar("Input")
Tool = Callable[[Raw], Request]


class _Command(Struct):
    command: str


class _Address(Struct):
    url: str


def tool(shape: type[Input], build: Callable[[Input], Request]) -> Tool:
    """A function from a tool's input, which has this shape, to its request."""
    decoder = msgspec.json.Decoder(shape)
    return lambda raw: build(decoder.decode(raw))


def converse(_tool_input: Raw) -> Request:
    return Converse()


def as_opened(path: str) -> str:
    """For a client that takes `..` out before it follows links, and takes `~` for a folder of that name."""
    path = posixpath.normpath(path)
    return f"./{path}" if path.startswith("~") else path


def as_opened_if_relative(path: str) -> str:
    """For a client that hands an absolute path to the system as it is."""
    return path if path.startswith("/") else as_opened(path)


run_command = tool(_Command, lambda call: RunShell(call.command))
fetch_url = tool(_Address, lambda call: FetchUrl(call.url))
other_tool = tool(dict[str, Any], UseOtherTool)
