"""What several commands do with their arguments."""

import logging
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from flows.prepared.source import OPTIONS
from ml.errors import InputError

if TYPE_CHECKING:
    from flows.study.settings import Study


def show_progress() -> None:
    log = logging.getLogger("knhanes")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    log.setLevel(logging.INFO)


def absolute(path: str) -> Path:
    return Path(path).expanduser().resolve()


def table_options(arguments: Namespace) -> dict[str, str]:
    options = {role: name for role in OPTIONS if (name := getattr(arguments, role, None))}
    if options and not arguments.table:
        raise InputError(
            f"--{next(iter(options))} goes with --table. For yearly files, the outcome is set with "
            "--set outcome=NAME."
        )
    return options


def study_of(arguments: Namespace) -> Study:
    from flows.study.loading import load_study, parse_overrides, parse_study

    read = parse_study if getattr(arguments, "table", None) else load_study
    return read(arguments.study, parse_overrides(arguments.set))
