"""The pretrained encoders behind the large model. Their libraries are imported only when one is used."""

from speechseg.encoder.checkpoint import CHECKPOINTS, ROBERTA, XLM_ROBERTA, Checkpoint
from speechseg.encoder.encoder import Encoder, Encoding, MaskReading
from speechseg.encoder.loading import DEVICES, has_libraries, load_encoder, require_encoder

__all__ = [
    "CHECKPOINTS",
    "DEVICES",
    "ROBERTA",
    "XLM_ROBERTA",
    "Checkpoint",
    "Encoder",
    "Encoding",
    "MaskReading",
    "has_libraries",
    "load_encoder",
    "require_encoder",
]
