"""The log-mel front end of the bundled models."""

import math

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.sound import Sound

_RANGE = 1e-7  # Power further below the speech level is cut off: it is mostly quantisation noise.


def log_mel(sound: Sound) -> Floats:
    """Return (frames, 80): log10(mel / level) / 4 + 1.125, which is the range that Whisper was trained on.

    The level is the mean frame power, each frame weighted by its own power, so neither the gain nor the
    amount of silence changes the result.
    """
    power = np.einsum("fb->f", sound.mel).astype(np.float64)
    total = float(power.sum())
    level = float((power * power).sum()) / total if total else 1.0
    level = max(level, 1e-30)
    scaled = sound.mel.clip(np.float32(_RANGE * level), np.inf)
    np.log(scaled, out=scaled)
    scaled *= np.float32(0.25 / math.log(10))
    scaled += np.float32(1.125 - math.log10(level) / 4)
    return scaled
