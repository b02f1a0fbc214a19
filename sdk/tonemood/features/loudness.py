"""Specific loudness in the ear's critical bands, and the sensations that follow from it."""

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.analysis import FLOOR, HERTZ, Analysis, band_weights, project
from tonemood.features.table import Table, series

# No recording says how loud it was in the room: take these sound pressures for a level of 0 dB.
_SPEECH_DB_SPL = 70
_FULL_SCALE_DB_SPL = 96

_BARK_EDGES_HZ = np.array([
    0, 100, 200, 300, 400, 510, 630, 770, 920, 1080, 1270,
    1480, 1720, 2000, 2320, 2700, 3150, 3700, 4400, 5300, 6400, 7700,
])  # fmt: skip
_BARKS = np.arange(1, len(_BARK_EDGES_HZ))


def _excitation_weights() -> Floats:
    """Return (257, 21): Terhardt's outer ear, Zwicker's bands, then Schroeder's spread of masking."""
    kilohertz = np.maximum(HERTZ, 10) / 1000
    ear_db = -3.64 * kilohertz**-0.8 + 6.5 * np.exp(-0.6 * (kilohertz - 3.3) ** 2) - 1e-3 * kilohertz**4
    above = _BARKS - _BARKS[:, None] + 0.474
    spread_db = np.maximum(15.81 + 7.5 * above - 17.5 * np.hypot(1, above), -100)
    bands = 10 ** (np.maximum(ear_db, -100)[:, None] / 10) * band_weights(_BARK_EDGES_HZ)
    return (bands @ 10 ** (spread_db / 10)).astype(np.float32)


_EXCITATION = _excitation_weights()
_SHARPNESS = (0.11 * _BARKS * np.maximum(1, 0.066 * np.exp(0.171 * _BARKS))).astype(np.float32)


def loudness(analysis: Analysis) -> Table:
    """Return a series: the sones in each of 21 bands, the total loudness, and the sharpness in acum.

    40 dB is 1 sone, and every 10 dB more double it. The total is Stevens's: the loudest band and 15% of the rest.
    """
    excitation = project(analysis.power, _EXCITATION)
    phons = analysis.level_db(excitation) + (_FULL_SCALE_DB_SPL if analysis.absolute else _SPEECH_DB_SPL)
    sones = np.where(phons >= 40, 2 ** (np.minimum(phons, 200) / 10 - 4), (phons.clip(0) / 40) ** 2.642)
    total = sones.sum(axis=1)
    return series(
        sone=sones,
        loudness=0.85 * sones.max(axis=1) + 0.15 * total,
        sharpness=(sones * _SHARPNESS).sum(axis=1) / (total + FLOOR),
    )
