"""A whole model, from unprepared values to a calibrated probability, and its stored form."""

import io
import json
import zipfile
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from ml.errors import InputError
from ml.logistic import logit
from ml.preparation import Preparation
from ml.scorers.additive import Additive
from ml.scorers.kernel import Kernel
from ml.scorers.network import Network
from ml.scorers.trees import Trees

FORMAT = 1
Scorer = Network | Kernel | Trees | Additive


@dataclass(frozen=True)
class Reference:
    """Weighted rows that stand for the training population, and the order of each one's path."""

    rows: np.ndarray
    weight: np.ndarray
    orders: np.ndarray
    base_value: float
    error: float


@dataclass(frozen=True)
class Model:
    variables: list[str]
    preparation: Preparation
    scorers: list[Scorer]  # more than one in an ensemble, which is their mean
    references: list[Reference]  # one per scorer, once the model has been explained
    calibration: list[float]  # intercept and slope, on the logit of the score
    threshold: float
    training_range: np.ndarray  # lowest and highest value of each variable

    def score(self, values: np.ndarray) -> np.ndarray:
        prepared = self.preparation.apply(values)
        return np.mean([scorer.score(prepared) for scorer in self.scorers], axis=0)

    def probability(self, score: np.ndarray) -> np.ndarray:
        return expit(self.calibration[0] + self.calibration[1] * logit(score))

    @property
    def base_value(self) -> float:
        return float(np.mean([reference.base_value for reference in self.references]))


PARTS = {
    part.__name__: part
    for part in (Model, Preparation, Reference, Network, Kernel, Trees, Additive)
}


def to_bytes(part: object) -> bytes:
    """An npz file: the arrays, and JSON that says how they fit together."""
    arrays: dict[str, Any] = {}

    def outline(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        if is_dataclass(value):
            parts = {field.name: outline(getattr(value, field.name)) for field in fields(value)}
            return {"part": type(value).__name__, "fields": parts}
        return [outline(item) for item in value] if isinstance(value, list) else value

    text = json.dumps({"format": FORMAT, "outline": outline(part)})
    buffer = io.BytesIO()
    np.savez_compressed(buffer, outline=np.array(text), **arrays)
    return buffer.getvalue()


def from_bytes(data: bytes) -> Any:
    def rebuild(value: Any) -> Any:
        if isinstance(value, dict):
            if "array" in value:
                return arrays[value["array"]]
            return PARTS[value["part"]](**{k: rebuild(v) for k, v in value["fields"].items()})
        return [rebuild(item) for item in value] if isinstance(value, list) else value

    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            stored = json.loads(arrays["outline"].item())
            if stored["format"] > FORMAT:
                raise ValueError(f"it has the newer format {stored['format']}")
            return rebuild(stored["outline"])
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f"The stored model cannot be read ({error}). Upgrade knhanes-cvd, or train it again "
            "with `knhanes run` in a new workspace; results.runs holds its settings."
        ) from error
