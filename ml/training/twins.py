"""The fits that two outer folds have in common.

The procedure without fold 2 tunes by also leaving out fold 5, and the one without fold 5 by also
leaving out fold 2. Whichever comes first leaves its fits for the other. A fit is known by all that
it is given, so this changes no result.
"""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import get_ident
from typing import Any

import joblib


@dataclass
class Shelf:
    """Not `joblib.Memory`, which would make the folder again after the run had removed it."""

    folder: Path | None = None

    def once(self, fit: Callable[..., Any], *arguments: object) -> Any:
        """`fit(*arguments)`, unless a twin has left it here."""
        if self.folder is None:
            return fit(*arguments)
        path = self.folder / joblib.hash((fit.__qualname__, arguments))
        with suppress(OSError):
            stored = path.read_bytes()
            path.unlink()
            return pickle.loads(stored)
        found = fit(*arguments)
        with suppress(OSError):  # it only saves time
            scratch = path.with_suffix(f".{os.getpid()}-{get_ident()}")
            scratch.write_bytes(pickle.dumps(found, pickle.HIGHEST_PROTOCOL))
            scratch.replace(path)
        return found


SHELF = Shelf()  # this process's. A run gives its own processes a folder
