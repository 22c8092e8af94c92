"""Handing one stage's units of work to a pool: progress, and resuming part-way."""

import hashlib
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from flows.files import replacing
from flows.pipeline.workers import Pool
from flows.text import duration
from ml.parallel import Work

log = logging.getLogger("knhanes")
SECONDS_BETWEEN_REPORTS = 10


@dataclass
class Dispatcher:
    """The `ml.parallel.Runner` of one stage. It reports progress, and can keep finished units."""

    stage: str
    pool: Pool
    units: Path | None = None
    last_report: float = 0.0
    done_before: int = 0
    label: str = ""

    def path(self, label: str, item: Any) -> Path | None:
        name = hashlib.sha256(f"{label} {item!r}".encode()).hexdigest()[:24]
        return self.units / f"{name}.npy" if self.units else None

    def __call__(self, label: str, work: Work, shared: Any, items: Sequence[Any]) -> list[Any]:
        paths = [self.path(label, item) for item in items]
        results = {i: np.load(path) for i, path in enumerate(paths) if path and path.exists()}
        if results:
            log.info("%s: resuming after %d of %d %s", self.stage, len(results), len(items), label)
        waiting = {i: item for i, item in enumerate(items) if i not in results}
        started, earlier = time.monotonic(), self.done_before if label == self.label else 0
        self.last_report = self.last_report or started
        for done, (i, result) in enumerate(self.pool(work, shared, waiting), start=1):
            results[i] = result
            if (path := paths[i]) and isinstance(result, np.ndarray):
                with replacing(path) as scratch, scratch.open("wb") as file:
                    np.save(file, result)
            now = time.monotonic()
            if now - self.last_report > max(SECONDS_BETWEEN_REPORTS, (now - started) / 20):
                left = duration((now - started) / done * (len(waiting) - done))
                count, total = earlier + len(results), earlier + len(items)
                log.info("%s: %s %d of %d, about %s left", self.stage, label, count, total, left)
                self.last_report = now
        self.label, self.done_before = label, earlier + len(items)
        return [results[i] for i in range(len(items))]
