"""Worse copies of a recording, to measure what poor audio does to the result."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import signal

NOISE_DB = 10


def telephone(path: Path) -> tuple[np.ndarray, int]:
    """300 to 3400 Hz at 8 kHz, through 8-bit μ-law."""
    samples, rate = soundfile.read(path)
    band = signal.sosfilt(
        signal.butter(6, (300, 3400), "bandpass", fs=8000, output="sos"), soxr.resample(samples, rate, 8000)
    )
    coded = np.round(np.log1p(255 * np.abs(band).clip(max=1)) / np.log(256) * 127) / 127
    return np.sign(band) * np.expm1(coded * np.log(256)) / 255, 8000


def noisy(path: Path) -> tuple[np.ndarray, int]:
    """With low-pitched noise, like a fan's or traffic's, NOISE_DB below the recording's mean power."""
    samples, rate = soundfile.read(path)
    noise = signal.lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=len(samples)))
    return samples + noise * samples.std() / noise.std() * 10 ** (-NOISE_DB / 20), rate
