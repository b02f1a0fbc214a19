"""Descriptors of the waveform: AWF, LAT and TC. AP is `hop_power`."""

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.mel import HOP
from tonemood.features.sound import FRAMES_PER_S

_ATTACK_START = 0.02


def waveform(samples: Floats) -> tuple[Floats, Floats]:
    """AWF: return the minimum and the maximum of each hop, each (frames,)."""
    hops = samples.reshape(-1, HOP)
    return hops.min(axis=1), hops.max(axis=1)


def log_attack_time(envelope: Floats) -> float:
    """LAT: log10 of the seconds from 2% of the (frames,) power's peak to the peak, taken as at least one hop."""
    start = np.argmax(envelope >= _ATTACK_START * envelope.max())
    return float(np.log10(max(int(envelope.argmax() - start), 1) / FRAMES_PER_S))


def temporal_centroid(envelope: Floats) -> float:
    """TC: the mean time in seconds, weighted by the (frames,) power. That of silence is its middle."""
    times_s = (np.arange(len(envelope)) + 0.5) / FRAMES_PER_S
    return float(np.average(times_s, weights=envelope if envelope.any() else None))
