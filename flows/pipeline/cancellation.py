"""Noticing a cancellation that a library has caught.

A signal becomes an exception wherever the main thread happens to be. dbt reports that as a
failure of its own, DuckDB as an interrupted query, and a finaliser drops it.
"""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ENDINGS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def watching() -> Iterator[Callable[[], None]]:
    """Yields a function that raises the cancellation again, if there has been one.

    The handlers stay as they are, because Prefect calls a run crashed if its own is replaced.
    """
    if threading.current_thread() is not threading.main_thread():
        yield lambda: None  # signals reach only the main thread
        return
    received, reported = socket.socketpair()

    def raise_again() -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        with suppress(BlockingIOError):
            for number in received.recv(1024, socket.MSG_PEEK):
                if number in ENDINGS:
                    signal.raise_signal(number)

    with received, reported:
        received.setblocking(False)
        reported.setblocking(False)
        before = signal.set_wakeup_fd(reported.fileno(), warn_on_full_buffer=False)
        try:
            yield raise_again
        finally:
            signal.set_wakeup_fd(before)
