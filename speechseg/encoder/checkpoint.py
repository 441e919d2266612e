"""Which pretrained checkpoint an encoder is cut from, and where its copy is kept."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
RECORD, UPPER = "encoder.json", "upper.npz"
# Raised whenever a converted copy gains a file or changes its form.
LAYOUT = 2


@dataclass(frozen=True)
class Checkpoint:
    """A RoBERTa-style model on the Hugging Face hub, and how much of it is used."""

    repository: str
    revision: str
    sha256: Mapping[str, str]
    """Of CONFIG, TOKENIZER and WEIGHTS."""
    layers: int
    """Those that every word goes through. The rest serve only to read masks."""
    offsets: Mapping[str, list[float]] = field(default_factory=dict)
    """For a dimension that is large in every token, its usual value at the input of each feed-forward block."""
    languages: Sequence[str] = ()
    """Those that it was pretrained on."""

    @property
    def folder(self) -> Path:
        """Named by everything that decides the copy, so that a head never meets another encoder than its own."""
        deciding = {key: value for key, value in asdict(self).items() if key != "languages"} | {"layout": LAYOUT}
        digest = hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:12]
        return cache_folder() / f"encoder-{digest}"

    @property
    def downloaded(self) -> bool:
        return (self.folder / RECORD).is_file()


def cache_folder() -> Path:
    """$SPEECHSEG_CACHE, or the system's usual place."""
    if chosen := os.environ.get("SPEECHSEG_CACHE"):
        return Path(chosen)
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "speechseg"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches" / "speechseg"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "speechseg"


_XLM_LANGUAGES = """
af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy id is it ja jv
ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my nb ne nl nn no om or pa pl ps pt ro ru sa sd si sk sl so sq sr su
sv sw ta te th tl tr ug uk ur uz vi xh yi zh
"""
# A linear probe for sentence ends on dev text scored 72.6 at layer 7, 74.5 at 8, 74.7 at 9 and 73.3 at 10.
XLM_ROBERTA = Checkpoint(
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    {
        CONFIG: "d66ed8cd4f2a93b358c245e50736fa389ed4f35c0bae7aad0b32abb20c62b579",
        TOKENIZER: "a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c",
        WEIGHTS: "6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb",
    },
    layers=8,
    offsets={"588": [-4.6, -9.5, -16.1, -19.3, -16.7, -16.9, -17.7, -19.1]},
    languages=_XLM_LANGUAGES.split(),
)
