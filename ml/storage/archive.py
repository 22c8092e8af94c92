"""Model format 2: a skops archive, of which only listed classes are rebuilt."""

import io
import zipfile
from collections import OrderedDict

import numpy as np
import skops.io
from lightgbm import Booster
from sklearn.base import BaseEstimator
from sklearn.tree._tree import Tree
from skops.io.exceptions import UntrustedTypesFoundException

from ml.errors import InputError
from ml.estimators import score_of
from ml.fitted import Member, Model, Reference
from ml.models import entries
from ml.prepare import Preparation
from ml.storage import format_1

FORMAT = 2
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, ImportError, EOFError)


def allowed() -> list[type]:
    """Beyond scikit-learn's estimators and NumPy's arrays, which skops allows by itself."""
    found = [Model, Member, Reference, Preparation, Tree, Booster, OrderedDict]
    for entry in entries().values():
        steps = [entry.estimator, *entry.estimator.get_params().values()]
        found += [*entry.parts, *(type(s) for s in steps if isinstance(s, BaseEstimator))]
    return found


def to_bytes(model: Model) -> bytes:
    content = {"format": FORMAT, "model": model}
    return skops.io.dumps(content, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def require_unchanged(model: Model) -> None:
    """Each classifier must score its SHAP background as it did when it was stored."""
    for member in model.members:
        if reference := member.reference:
            mean = reference.weight @ score_of(member.classifier, reference.rows)
            if not np.isclose(mean, reference.base_value, rtol=0, atol=1e-4):
                raise ValueError(f"the installed libraries make its {member.name} score otherwise")


def from_bytes(data: bytes) -> Model:
    try:
        if "outline.npy" in zipfile.ZipFile(io.BytesIO(data)).namelist():
            return format_1.migrated(data)
        content = skops.io.loads(data, trusted=allowed())
        if content["format"] > FORMAT:
            raise ValueError(f"it has the newer format {content['format']}")
        require_unchanged(content["model"])
        return content["model"]
    except UntrustedTypesFoundException as error:
        raise InputError(
            f"The stored model is not allowed to load. {str(error).splitlines()[0]} If they belong "
            "to a classifier of your own, list them in the `parts` of its entry in ml/models.py."
        ) from error
    except (*UNREADABLE, zipfile.BadZipFile) as error:
        raise InputError(
            f"The stored model cannot be read ({error}). Upgrade knhanes-cvd, or train it again "
            "with `knhanes run` in a new workspace; results.runs holds its settings."
        ) from error
