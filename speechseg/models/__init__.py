"""A model is a directory: a JSON manifest beside `.npz`, ARPA or CRFsuite files. Loading one runs no code."""

from speechseg.models.load import BUNDLED, LARGE, NAMED, load_model, model_folder
from speechseg.models.model import Model
from speechseg.models.save import save_model

__all__ = ["BUNDLED", "LARGE", "NAMED", "Model", "load_model", "model_folder", "save_model"]
