"""Asking, in one message, about everything in a table that a guess could get wrong."""

import json
import shlex
from dataclasses import dataclass
from typing import Any

import yaml

from flows.study.definitions import Variable
from flows.study.settings import Study
from ml.errors import InputError


@dataclass(frozen=True)
class Question:
    column: str
    doubt: str
    line: str | None = None  # the entry under `variables` that settles it
    can_drop: bool = False
    can_keep: bool = False


def as_yaml(value: Any) -> str:
    """On one line, with 9 for 9.0, and with quotes wherever a text needs them."""

    def plain(part: Any) -> Any:
        if isinstance(part, dict):
            return {plain(key): plain(item) for key, item in part.items()}
        if isinstance(part, list):
            return list(map(plain, part))
        return int(part) if isinstance(part, float) and part.is_integer() else part

    options: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": 2**20}
    text = yaml.safe_dump(plain(value), default_flow_style=True, **options).strip()
    return json.dumps(plain(value), ensure_ascii=False) if "\n" in text else text


def line_for(name: str, variable: Variable, otherwise: str = "", **changes: Any) -> str:
    entry = as_yaml({name: variable.model_dump(exclude_defaults=True) | changes})[1:-1]
    return f"{entry}  # {otherwise}" if otherwise else entry


def id_option(column: str) -> str:
    return f"--id={shlex.quote(column)}" if column[0] == "-" else f"--id {shlex.quote(column)}"


def refusal(questions: list[Question], file_name: str, study: Study) -> InputError:
    def setting(key: str, columns: list[str]) -> str:
        names = list(dict.fromkeys(getattr(study, key) + columns))
        is_plain = all(name.isidentifier() and as_yaml([name]) == f"[{name}]" for name in names)
        return "--set " + shlex.quote(f"{key}={','.join(names) if is_plain else as_yaml(names)}")

    columns = ", ".join(dict.fromkeys(question.column for question in questions))
    parts = [f"{file_name} cannot be used until it is clear what to make of: {columns}.", ""]
    parts += [f"{question.column}: {question.doubt}" for question in questions]
    if dropped := [question.column for question in questions if question.can_drop]:
        parts += ["", f"To leave out {', '.join(dropped)}: {setting('drop_predictors', dropped)}"]
    if kept := [question.column for question in questions if question.can_keep]:
        parts += [f"To keep {', '.join(kept)} on purpose: {setting('add_predictors', kept)}"]
    if lines := [f"  {question.line}" for question in questions if question.line]:
        parts += ["", "Check these lines, put them in a study file, and add --study FILE:", ""]
        parts += ["variables:", *lines]
    return InputError("\n".join(parts))
