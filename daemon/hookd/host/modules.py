"""Load the modules that register themselves when they are imported."""

import pkgutil
from importlib import import_module


def import_with_submodules(name: str) -> None:
    package = import_module(name)
    for module in pkgutil.iter_modules(getattr(package, "__path__", ()), f"{name}."):
        import_module(module.name)
