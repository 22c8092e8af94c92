"""From a study's name or file, plus overrides, to checked settings."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from flows import limits
from flows.project import PACKAGE
from flows.study import checks
from flows.study.settings import Study
from flows.text import decode, suggestion
from ml.errors import InputError

BUNDLED = {path.stem: path for path in sorted((PACKAGE / "studies").glob("*.yml"))}
# What papers call some of the settings.
OTHER_WORDS = {
    "covariates": "adjust",
    "confounders": "adjust",
    "by": "within",
    "strata": "subgroups",
}
OTHER_WORDS |= dict.fromkeys(("exclude", "include", "exclusions", "filter", "where"), "require")


class StrictLoader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{name!r} is given twice", key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str, name: str) -> Any:
    try:
        depth = 0
        for event in yaml.parse(text):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            limits.require(depth, limits.STUDY_DEPTH, name, "levels of nesting")
            if isinstance(event, yaml.AliasEvent):
                raise InputError(f"{name} uses a YAML alias (*). Write the value out in full.")
        return yaml.load(text, StrictLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise InputError(f"{name}, line {line}: {error.problem}.{hint}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{name} is not YAML: {str(error).splitlines()[0]}") from error


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both_sections else value
    return merged


def read_settings(study: str) -> dict[str, Any]:
    path = BUNDLED.get(study) or Path(study).expanduser()
    if not path.is_file():
        raise InputError(
            f"{study!r} is neither a file nor a bundled study ({', '.join(BUNDLED)})."
            + suggestion(study, BUNDLED)
        )
    limits.require(path.stat().st_size, limits.STUDY_BYTES, path.name, "bytes")
    given = parse_yaml(decode(path.read_bytes()), path.name)
    if not isinstance(given, dict):
        raise InputError(f"{path.name} should hold settings as `key: value` lines.")
    parent = given.pop("extends", None)
    if parent is not None and str(parent) not in BUNDLED:
        raise InputError(
            f"{path.name} extends {parent!r}, which is not one of {', '.join(BUNDLED)}."
            + suggestion(str(parent), BUNDLED)
        )
    inherited = read_settings(parent) if parent else {}
    return merge(inherited, {"name": re.sub(r"[^\w-]+", "_", path.stem)} | given)


def parse_overrides(assignments: Sequence[str]) -> dict[str, Any]:
    """`split.folds=3` becomes {"split": {"folds": 3}}."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        keys, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}.")
        value = parse_yaml(text, f"--set {keys}")
        for key in reversed(keys.strip().split(".")):
            value = {key: value}
        overrides = merge(overrides, value)
    return overrides


def known_keys() -> set[str]:
    schema = Study.model_json_schema()
    sections = [schema, *schema["$defs"].values()]
    return {"extends"} | {key for section in sections for key in section.get("properties", {})}


def explain(error: ValidationError) -> str:
    # A misspelt key also shows up as a missing one, so it goes first. Of a union's complaints,
    # the one that got furthest is about the form that the user meant.
    problem = max(error.errors(), key=lambda e: (e["type"] == "extra_forbidden", len(e["loc"])))
    path = [
        str(part)
        for part in problem["loc"]
        if part not in ("Outcome", "str") and "[" not in str(part)
    ]
    if path and path[-1].count(")") > path[-1].count("("):
        return f"{'.'.join(path[:-1])}: inside braces, a formula with a comma needs quotes."
    if problem["type"] == "extra_forbidden":
        hint = suggestion(OTHER_WORDS.get(path[-1], path[-1]), known_keys() - {path[-1]})
        return f"{'.'.join(path)} is not a setting.{hint}"
    return (
        ": ".join(filter(None, [".".join(path), problem["msg"].removeprefix("Value error, ")]))
        + "."
    )


def checked(settings: dict[str, Any], study: str) -> Study:
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        raise InputError(f"In the study {study}: {explain(error)}") from error


def parse_study(study: str, overrides: dict[str, Any] | None = None) -> Study:
    """The settings, well formed but not yet checked against the codebook."""
    return checked(merge(read_settings(study), overrides or {}), study)


def load_study(study: str, overrides: dict[str, Any] | None = None) -> Study:
    settings = parse_study(study, overrides)
    checks.check(settings)
    return settings
