"""The study, its tables and its models, for notebooks. Importing this loads no library."""

from knhanes.model import Model, load_model
from knhanes.running import Result, run
from ml.errors import InputError

__all__ = ["InputError", "Model", "Result", "load_model", "run"]
