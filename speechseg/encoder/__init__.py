"""The frozen multilingual encoder behind the large model. Its libraries are imported only when it is used."""

from speechseg.encoder.checkpoint import XLM_ROBERTA, Checkpoint
from speechseg.encoder.encoder import Encoder, Encoding, MaskReading
from speechseg.encoder.loading import DEVICES, has_libraries, load_encoder, require_encoder

__all__ = [
    "DEVICES",
    "XLM_ROBERTA",
    "Checkpoint",
    "Encoder",
    "Encoding",
    "MaskReading",
    "has_libraries",
    "load_encoder",
    "require_encoder",
]
