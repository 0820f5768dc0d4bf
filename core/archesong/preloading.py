"""Loading the whole engine at once, for a server that many people will reach together."""

import pkgutil
from importlib import import_module

import archesong


def import_engine() -> None:
    """Import every module, on this thread.

    When two threads enter one package by different modules, each waits for the other, and Python
    breaks the deadlock by handing one of them a module that is only half loaded.
    """
    for module in pkgutil.walk_packages(archesong.__path__, "archesong."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
