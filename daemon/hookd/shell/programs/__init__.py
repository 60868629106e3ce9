"""Models of programs: what each would do with its arguments. All are loaded on first use.

There is one package a family, and its `__init__` holds what its models share.
"""

import pkgutil
import re
from collections.abc import Callable
from functools import cache

from hookd.common.modules import import_with_submodules
from hookd.shell.invocation import Invocation

Model = Callable[[Invocation], None]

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


@cache
def models() -> dict[str, Model]:
    for family in pkgutil.iter_modules(__path__, f"{__name__}."):
        import_with_submodules(family.name)
    return _models


def known_name(name: str) -> str:
    """`python3.12` is modelled as `python`, and Homebrew's `gsed` as `sed`."""
    if name in models():
        return name
    plain = _DECORATION.sub("", name)
    return plain if plain in models() else name
