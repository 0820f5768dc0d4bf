"""Keeping the threads of a server from importing the engine at the same time.

When two threads enter one package by different modules, each waits for the other, and Python
breaks the deadlock by handing one of them a module that is only half loaded.
"""

import pkgutil
import threading
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module

import archesong

_turn = threading.RLock()
_loaded = threading.Event()


def turn_to_import() -> AbstractContextManager[object]:
    """For short work that imports only what it needs: it runs alone until all is loaded."""
    return nullcontext() if _loaded.is_set() else _turn


def import_engine() -> None:
    """For long work, which must not hold the others up: import every module first, once."""
    with turn_to_import():
        if _loaded.is_set():
            return
        for module in pkgutil.walk_packages(archesong.__path__, "archesong."):
            if not module.name.endswith("__main__"):
                import_module(module.name)
        _loaded.set()
