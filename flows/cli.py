"""The command line. It imports almost nothing, so that `--help` and `sql` start at once."""

import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from flows.commands.options import COMMANDS, parser
from flows.process import take_over
from ml.errors import InputError


def is_for_users(error: Exception) -> bool:
    """Faults of the input or the machine. Anything else is a bug, and keeps its traceback."""
    # DuckDB, polars and XlsxWriter each wrap the system's error in one of their own.
    is_disk_fault = any(sign in str(error) for sign in ("IO Error", "No space left"))
    return isinstance(error, InputError | OSError) or is_disk_fault


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    take_over()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Korean label in an ASCII terminal
    if arguments.command in ("run", "demo", "build", "validate"):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so it counts as a cancellation
    module, *_ = COMMANDS[arguments.command]
    try:
        getattr(importlib.import_module(f"flows.commands.{module}"), arguments.command)(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        print("Stopped. The same command resumes from the finished stages.", file=sys.stderr)
        return 128 + signal.SIGINT
    except Exception as error:
        if not is_for_users(error):
            raise
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
