"""How stages hand out work without knowing where it runs."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

Work = Callable[[Any, Any], Any]


class Runner(Protocol):
    """Returns `work(shared, item)` for each item, in order.

    The label and the item together identify a unit of work within its stage, so a runner may
    keep finished units that are arrays, and resume from them.
    """

    def __call__(self, label: str, work: Work, shared: Any, items: Sequence[Any]) -> list[Any]: ...


def serial(label: str, work: Work, shared: Any, items: Sequence[Any]) -> list[Any]:
    return [work(shared, item) for item in items]


def within(part: str, run: Runner) -> Runner:
    """For one part of a stage that repeats the same labels and items in each."""
    return lambda label, work, shared, items: run(f"{part}, {label}", work, shared, items)


def random_stream(seed: int, *purpose: object) -> np.random.Generator:
    """Random numbers that depend on what they are for, never on which worker draws them."""
    return np.random.default_rng([seed, zlib.crc32(" ".join(map(str, purpose)).encode())])


def library_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31 - 1))
