"""Models of programs: what each would do with its arguments. All are loaded on first use.

There is one package a family, and its `__init__` holds what its models share.
"""

import pkgutil
import re
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from hookd.catalogue.names import plain_name
from hookd.host.modules import import_with_submodules
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed

Model = Callable[[Invocation], None]
ParsedModel = Callable[[Invocation, Parsed], None]
Row = TypeVar("Row")

ANY_OTHER = "*"  # the name of the model for programs that have none

_DECORATION = re.compile(
    r"-?\d[\d.]{0,9}$|^g(?=(?:sed|awk|tar|find|grep|xargs|patch|make|cp|mv|rm|ln|ls|cat|head|tail|sort|stat|tee|dd|"
    r"install|touch|chmod|chown|mkdir|mktemp|readlink|realpath|timeout|date|truncate|split|shred|env|echo|printf)$)"
)
_models: dict[str, Model] = {}


def program(*names: str, silent: bool = False) -> Callable[[Model], Model]:
    """Register a model. A `silent` program prints only what its model says; any other's output is unknown."""

    def register(model: Model) -> Model:
        def silently(run: Invocation) -> None:
            run.has_printed = True
            model(run)

        if taken := _models.keys() & names:
            raise ValueError(f"two models for {taken}")
        _models.update(dict.fromkeys(names, silently if silent else model))
        return model

    return register


def takes(spec: str = "", *, in_order: bool = False, single_dash: bool = False) -> Callable[[ParsedModel], Model]:
    """Hand a model its parsed `Options`. It is not called when one named `help` or `version` is given."""
    parser = Options(spec, in_order=in_order, single_dash=single_dash)

    def wrap(model: ParsedModel) -> Model:
        def parse_first(run: Invocation) -> None:
            options = parser.parse(run.args)
            if options.has("help", "version", "v", "verbose"):
                run.has_printed = False  # even a silent program prints then
                if options.has("help", "version"):
                    return
            model(run, options)

        return parse_first

    return wrap


def each(names: str, row: Row) -> dict[str, Row]:
    """Rows of a table that are the same for several programs."""
    return dict.fromkeys(names.split(), row)


@cache
def models() -> dict[str, Model]:
    for family in pkgutil.iter_modules(__path__, f"{__name__}."):
        import_with_submodules(family.name)
    return _models


def model_name(word: str) -> str:
    """`python3.12` is modelled as `python`, and Homebrew's `gsed` as `sed`."""
    return plain_name(word, models(), _DECORATION)
