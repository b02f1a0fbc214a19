"""Descriptors of a (frames, 257) power spectrum: ASE, ASC, ASS, ASF and SC."""

from functools import cache

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.analysis import BIN_HZ, FLOOR, HERTZ, band_weights, project

_LOW_EDGE_HZ = 62.5
_OCTAVES = 7  # From the low edge to the Nyquist frequency.
_FLATNESS_BANDS = 19
_FLATNESS_HOPS = 3

OCTAVES = np.log2(np.where(HERTZ < _LOW_EDGE_HZ, _LOW_EDGE_HZ / 2, HERTZ) / 1000).astype(np.float32)
"""Each bin's distance from 1 kHz. Those under 62.5 Hz count as one at 31.25 Hz."""


def envelope(power: Floats, per_octave: int = 1) -> Floats:
    """ASE: return (frames, 7 * per_octave + 2) power: below 62.5 Hz, in each band, and above the last.

    The bands end at the Nyquist frequency, so the one above is empty. It is kept for the standard's layout.
    """
    return project(power, _envelope_weights(per_octave))


def centroid_and_spread(power: Floats) -> tuple[Floats, Floats]:
    """ASC and ASS: return the power-weighted mean and deviation of `OCTAVES`, each (frames,)."""
    centroid = _weighted_mean(power, OCTAVES)
    return centroid, np.sqrt(np.maximum(_weighted_mean(power, OCTAVES**2) - centroid**2, 0))


def spectral_centroid(power: Floats) -> Floats:
    """SC: return (frames,) power-weighted mean frequencies in hertz."""
    return _weighted_mean(power, HERTZ)


def flatness(power: Floats) -> Floats:
    """ASF: return (frames, 19) geometric over arithmetic means, in quarter-octaves from 250 Hz.

    The standard's hop is 30 ms here, so each value is held for three frames.
    """
    grouping, averaging = _flatness_weights()
    middles = np.minimum(np.arange(0, len(power), _FLATNESS_HOPS) + 1, len(power) - 1)
    groups = project(power[middles], grouping) + FLOOR
    ratio = np.exp(project(np.log(groups), averaging)) / project(groups, averaging)
    return ratio.repeat(_FLATNESS_HOPS, axis=0)[: len(power)]


def _weighted_mean(power: Floats, values: Floats) -> Floats:
    return np.einsum("fb,b->f", power, values) / (np.einsum("fb->f", power) + FLOOR)


@cache
def _envelope_weights(per_octave: int) -> Floats:
    edges = _LOW_EDGE_HZ * 2 ** (np.arange(_OCTAVES * per_octave + 1) / per_octave)
    return band_weights(np.concatenate([[0], edges, [np.inf]]))


@cache
def _flatness_weights() -> tuple[Floats, Floats]:
    """Return (257, groups), which averages bins into groups, and (groups, 19), which averages those into bands."""
    groups, bands = [], []
    for band in range(_FLATNESS_BANDS):
        low_hz = 250 * 2 ** (band / 4)
        first, last = round(0.95 * low_hz / BIN_HZ), round(1.05 * low_hz * 2**0.25 / BIN_HZ)
        size = 2 ** max(band // 4 - 1, 0)
        # A last group is filled up if at least half of it lies in the band, and otherwise dropped.
        for start in range(first, last + 2 - (size + 1) // 2, size):
            groups.append(np.isin(np.arange(len(HERTZ)), range(start, start + size)) / size)
            bands.append(band)
    members = np.equal.outer(bands, range(_FLATNESS_BANDS))
    return np.column_stack(groups).astype(np.float32), (members / members.sum(axis=0)).astype(np.float32)
