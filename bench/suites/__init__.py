"""Every module here is a suite, named after its file.

Its docstring is its one-line summary, and its `figures(context)` yields Figures.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from bench.context import Context
from bench.figure import Figure


@dataclass(frozen=True)
class Suite:
    summary: str
    figures: Callable[[Context], Iterator[Figure]]


@cache
def load() -> dict[str, Suite]:
    found = {}
    for entry in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{entry.name}")
        found[entry.name] = Suite((module.__doc__ or "").partition("\n")[0], module.figures)
    return found
