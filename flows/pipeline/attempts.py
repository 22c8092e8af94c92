"""A journal of incomplete runs, kept outside the warehouse, which they never touch."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from flows.files import read_json, write_json
from flows.pipeline import cancellation
from flows.workspace import Workspace

KILLED = "The process was killed, or the machine stopped."
CANCELLED = "Cancelled."


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


@dataclass
class Attempt:
    folder: Path
    stop_if_cancelled: Callable[[], None]
    started_at: datetime = field(default_factory=now)
    token: str = field(default_factory=lambda: secrets.token_hex(2))
    stage: str = "start"  # or several, if they are under way together

    @property
    def run_id(self) -> str:
        return f"{self.started_at:%Y%m%d-%H%M%S}-{self.token}"

    @property
    def path(self) -> Path:
        return self.folder / f"{self.run_id}.json"

    def record(self, stage: str, cause: str = KILLED) -> None:
        """A killed process cannot say so, so that is the cause until another is known."""
        self.stage = stage
        entry = {"run_id": self.run_id, "started_at": self.started_at.isoformat()}
        write_json(self.path, entry | {"stage": stage, "cause": cause})

    @contextmanager
    def cancellable(self) -> Iterator[None]:
        """Ends as a cancellation if there was one, whatever a library made of it."""
        try:
            yield
        except Exception:
            self.stop_if_cancelled()
            raise
        self.stop_if_cancelled()


@contextmanager
def attempting(workspace: Workspace, study: str) -> Iterator[Attempt]:
    with cancellation.watching() as stop_if_cancelled:
        attempt = Attempt(workspace.attempts(study), stop_if_cancelled)
        try:
            with attempt.cancellable():
                attempt.record("start")
                yield attempt
        except BaseException as error:
            is_failure = isinstance(error, Exception)
            cause = (str(error) or type(error).__name__) if is_failure else CANCELLED
            workspace.clear_scratch()  # a full disk may be why it failed
            with suppress(OSError):
                attempt.record(attempt.stage, cause)
            raise
    attempt.path.unlink()


def unfinished(folder: Path) -> list[dict[str, Any]]:
    return [entry for path in sorted(folder.glob("*.json")) if (entry := read_json(path))]
