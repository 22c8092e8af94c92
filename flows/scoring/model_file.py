"""The exported model: a zip of a model card and of JSON, which holds only names and numbers."""

import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from flows import limits
from flows.files import replacing
from flows.scoring.stored import Stored
from flows.study.catalogue import outcome_of
from flows.study.definitions import Outcome
from flows.study.settings import Study
from ml.errors import InputError
from ml.sharing.numbers import from_numbers, to_numbers
from ml.storage.archive import UNREADABLE

FORMAT = 1
NUMBERS, CARD = "model.json", "model_card.txt"
ABOUT = ("run_id", "is_synthetic", "caveat", "is_table", "name", "variant", "weight")


def for_scoring(stored: Stored) -> dict[str, object]:
    """The study's settings by which new people are read, and no others."""
    study, needed, outcome = stored.study, stored.codebook.variables, outcome_of(stored.study)
    variables = {name: variable for name, variable in study.variables.items() if name in needed}
    columns = {variable.column for variable in variables.values()}
    changes = {
        "outcome": Outcome(name=outcome.name, any_of=outcome.any_of),
        "predictors": stored.variables,
        "variables": variables,
        "corrections": [fix for fix in study.corrections if fix.variable in needed],
        "categories": {name: texts for name, texts in study.categories.items() if name in columns},
    }
    kept = {*changes, "name", "survey", "split", "selection", "evaluation"}  # for `protocol`
    return study.model_copy(update=changes).model_dump(mode="json", include=kept)


def is_model_file(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return sorted(archive.namelist()) == [NUMBERS, CARD]


def write_model(stored: Stored, card: str, out: Path) -> None:
    content = {"format": FORMAT} | {key: getattr(stored, key) for key in ABOUT}
    content |= {"study": for_scoring(stored), "model": to_numbers(stored.model)}
    with replacing(out) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(CARD, card)
        archive.writestr(NUMBERS, json.dumps(content, default=lambda a: np.asarray(a).tolist()))


def read_model(path: Path) -> Stored:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.require(size, limits.MODEL_BYTES, path.name, "bytes when unpacked")
            content, card = json.loads(archive.read(NUMBERS)), archive.read(CARD).decode()
        if content["format"] > FORMAT:
            raise InputError(f"{path.name} has a newer format. Upgrade knhanes-cvd.")
        return Stored(
            study=Study.model_validate(content["study"]),
            model=from_numbers(content["model"]),
            card=card,
            **{key: content[key] for key in ABOUT},
        )
    except InputError:
        raise
    except (*UNREADABLE, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path.name} is damaged, or was not written by `knhanes export model` "
            f"({str(error).partition(chr(10))[0]})."
        ) from error
