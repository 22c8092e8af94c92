"""Models that released versions stored, and archives that must not load."""

import io
import os
import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

from ml.errors import InputError
from ml.explanation.values import of_scores
from ml.storage.archive import from_bytes, to_bytes
from tests.support import ROOT

FOLDER = ROOT / "tests/reference/models"
STORED = (FOLDER / "format_2.skops").read_bytes()
CASES = {path.name: ("format_1.csv", path.stem) for path in sorted(FOLDER.glob("*.npz"))}
CASES["format_2.skops"] = "format_2.csv", "probability"


@pytest.mark.parametrize("name", CASES)
def test_a_stored_model_gives_the_probabilities_it_gave_then_and_explains_them(name):
    model, expected = from_bytes((FOLDER / name).read_bytes()), pl.read_csv(FOLDER / CASES[name][0])
    values = expected[model.variables].to_numpy()
    score = model.score(values)
    assert model.probability(score) == pytest.approx(expected[CASES[name][1]].to_numpy(), abs=1e-6)
    found = of_scores({name: model}, values)[name]
    assert model.base_value + found.sum(axis=1) == pytest.approx(score, abs=1e-4)


def test_all_kinds_of_format_1_are_among_them():
    assert len(CASES) == 10


def test_stored_code_is_never_run(tmp_path):
    class Hostile:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    buffer, model = io.BytesIO(), from_bytes(STORED)
    np.savez(buffer, outline=np.array([Hostile()], object))
    calling = to_bytes(replace(model, preparation=FunctionTransformer(os.getcwd)))
    for data in (pickle.dumps(Hostile()), buffer.getvalue(), STORED[:-40]):
        with pytest.raises(InputError, match="train it again"):
            from_bytes(data)
    with pytest.raises(InputError, match=r"not allowed.*getcwd.*`parts`"):
        from_bytes(calling)
    assert not (tmp_path / "ran").exists()


def test_a_newer_format_and_a_model_that_scores_otherwise_are_refused():
    with pytest.raises(InputError, match="newer format 3"):
        from_bytes(skops.io.dumps({"format": 3}))
    model = from_bytes(STORED)
    model.members[0].classifier.intercepts_[-1] += 0.1
    with pytest.raises(InputError, match="make its mlp score otherwise"):
        from_bytes(to_bytes(model))
