"""A model is a directory: a JSON manifest beside `.npz`, ARPA or CRFsuite files. Loading one runs no code."""

from speechseg.models.load import BUNDLED, load_model
from speechseg.models.model import Model
from speechseg.models.save import save_model

__all__ = ["BUNDLED", "Model", "load_model", "save_model"]
