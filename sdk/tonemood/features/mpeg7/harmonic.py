"""Descriptors of periodic sound: AH, HSC, HSD, HSS and HSV. AFF is `track_pitch`."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonemood.arrays import Floats
from tonemood.features.analysis import BIN_HZ, FFT_SIZE, FLOOR, HERTZ, WINDOW, Analysis, blocks, power_spectrum, vertex
from tonemood.features.mel import HOP
from tonemood.features.mpeg7.spectral import OCTAVES
from tonemood.features.pitch import LOWEST_HZ, Pitch, autocorrelation
from tonemood.features.table import Table, series

_LONGEST_LAG = 4 * HOP
_LAST_BIN = len(HERTZ) - 3  # A peak is sought one bin further, and interpolated from the next.


def harmonicity(analysis: Analysis) -> tuple[Floats, Floats]:
    """AH: return the harmonic ratio, from 0 to 1, and the upper limit in octaves from 1 kHz, each (frames,).

    The ratio is the highest autocorrelation from its first zero crossing to 40 ms. A comb filter at that lag
    removes what is periodic. The limit is the lowest frequency above which it leaves half of the power or more.
    """
    peaks = map(_highest_peak, autocorrelation(analysis.samples, HOP, _LONGEST_LAG))
    lags, ratio = map(np.concatenate, zip(*peaks, strict=True))
    history = sliding_window_view(np.pad(analysis.samples, (HOP + _LONGEST_LAG, HOP)), WINDOW)
    starts = np.arange(len(lags)) * HOP + _LONGEST_LAG - lags
    limits = [
        _upper_limit(analysis.frames[block], history[starts[block]], analysis.power[block])
        for block in blocks(len(lags), FFT_SIZE)
    ]
    return ratio, np.where(ratio > 0, np.concatenate(limits), OCTAVES[0])


def harmonic_peaks(power: Floats, fundamental_hz: Floats) -> tuple[Floats, Floats]:
    """Return the frequencies and amplitudes, each (frames, harmonics), of voiced frames. Past 8 kHz both are 0.

    A peak is the highest bin within one of a multiple of the fundamental, refined by a parabola on the logarithms.
    """
    count = int(_LAST_BIN * BIN_HZ / fundamental_hz.min(initial=10 * LOWEST_HZ))
    nearest = np.rint(fundamental_hz[:, None] * np.arange(1, count + 1, dtype=np.float32) / BIN_HZ).astype(int)
    present = nearest <= _LAST_BIN
    levels = np.log(power + FLOOR).ravel()
    starts = np.arange(len(power))[:, None] * len(HERTZ)
    index = starts + nearest.clip(2, _LAST_BIN)
    before, middle, after = levels[index - 1], levels[index], levels[index + 1]
    index += (after > np.maximum(before, middle)).astype(int) - (before > np.maximum(after, middle))
    offset, height = vertex(levels[index - 1], levels[index], levels[index + 1])
    return ((index - starts).astype(np.float32) + offset) * BIN_HZ * present, np.exp(height / 2) * present


def harmonic_timbre(power: Floats, pitch: Pitch) -> Table:
    """Return a series of HSC in hertz, HSD in log10 of amplitude, HSS and HSV. All are 0 in unvoiced frames."""
    voiced = np.flatnonzero(pitch.hertz)
    hertz, amplitude = harmonic_peaks(power[voiced], pitch.hertz[voiced])
    energy = (amplitude**2).sum(axis=1)
    centroid = (hertz * amplitude).sum(axis=1) / amplitude.sum(axis=1)
    spread = np.sqrt((((hertz - centroid[:, None]) * amplitude) ** 2).sum(axis=1) / energy) / centroid

    present = (amplitude > 0).astype(np.float32)
    local_mean = _with_neighbours(amplitude) / np.maximum(_with_neighbours(present), 1)
    distance = np.abs(np.log10((amplitude + FLOOR) / (local_mean + FLOOR)))
    deviation = (distance * present).sum(axis=1) / present.sum(axis=1)

    cosine = (amplitude[1:] * amplitude[:-1]).sum(axis=1) / np.sqrt(energy[1:] * energy[:-1])
    values = np.zeros((4, len(power)), np.float32)
    values[:3, voiced] = centroid, deviation, spread
    values[3, voiced[1:]] = np.maximum(1 - cosine, 0) * (np.diff(voiced) == 1)
    return series(hsc=values[0], hsd=values[1], hss=values[2], hsv=values[3])


def _highest_peak(correlation: Floats) -> tuple[np.ndarray, Floats]:
    """Return the lag and height of each row's maximum from its first zero crossing on. Without one, both are 0."""
    crossing = (correlation <= 0).argmax(axis=1).astype(np.int16)
    crossing[crossing == 0] = _LONGEST_LAG + 1
    correlation *= np.arange(_LONGEST_LAG + 1, dtype=np.int16) >= crossing[:, None]
    lags = correlation.argmax(axis=1)
    return lags, correlation[np.arange(len(lags)), lags].clip(0, 1)


def _upper_limit(frames: Floats, earlier: Floats, power: Floats) -> Floats:
    weight = np.einsum("fs,fs->f", frames, earlier) / (np.einsum("fs,fs->f", earlier, earlier) + FLOOR)
    excess = power_spectrum(frames - weight[:, None] * earlier) - power / 2
    # Sought from below: from above, chance alone would make the top few bins periodic in many frames.
    aperiodic = (np.cumsum(excess[:, ::-1], axis=1) >= 0)[:, ::-1]
    aperiodic[:, -1] = True
    return OCTAVES[aperiodic.argmax(axis=1)]


def _with_neighbours(values: Floats) -> Floats:
    sums = values.copy()
    sums[:, 1:] += values[:, :-1]
    sums[:, :-1] += values[:, 1:]
    return sums
