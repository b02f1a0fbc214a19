"""Formants, as the poles of a linear predictor."""

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.analysis import FLOOR, HERTZ, project

COUNT = 3
_CEILING_HZ = 5500  # Five formants lie below it, which ten poles can model.
_ORDER = 10
_MARGIN_HZ = 50

_ANGLES = np.pi * HERTZ[HERTZ <= _CEILING_HZ].astype(np.float64) / _CEILING_HZ
_EMPHASIS = np.abs(1 - np.exp(-np.pi * _MARGIN_HZ / _CEILING_HZ + 1j * _ANGLES)) ** 2
_TO_AUTOCORRELATION = _EMPHASIS[:, None] * np.cos(np.outer(_ANGLES, np.arange(_ORDER + 1)))
_TO_AUTOCORRELATION[[0, -1]] /= 2
_TOEPLITZ = np.abs(np.subtract.outer(np.arange(_ORDER), np.arange(_ORDER)))


def formants(power: Floats) -> tuple[Floats, Floats]:
    """Return the frequencies and bandwidths in hertz of the first three, each (frames, 3). A missing one is 0.

    The predictor is fitted to the pre-emphasised part of the (frames, 257) spectrum below 5.5 kHz.
    """
    lagged = project(power[:, : len(_ANGLES)].astype(np.float64), _TO_AUTOCORRELATION)
    lagged[:, 0] += 1e-9 * lagged[:, 0] + FLOOR  # A trace of white noise makes a pure tone or silence solvable.
    companion = np.tile(np.eye(_ORDER, k=-1), (len(power), 1, 1))
    companion[:, 0] = np.linalg.solve(lagged[:, _TOEPLITZ], lagged[:, 1:, None])[..., 0]
    poles = np.linalg.eigvals(companion)
    hertz = np.angle(poles) * _CEILING_HZ / np.pi
    hertz[(hertz < _MARGIN_HZ) | (hertz > _CEILING_HZ - _MARGIN_HZ)] = np.inf
    lowest = np.arange(len(power))[:, None], hertz.argsort(axis=1)[:, :COUNT]
    found = np.isfinite(hertz[lowest])
    bandwidth = -np.log(np.abs(poles[lowest]) + FLOOR) * 2 * _CEILING_HZ / np.pi
    return np.where(found, hertz[lowest], 0), np.where(found, bandwidth, 0)
