"""The shape of the spectrum and the quality of the voice, beyond what MPEG-7 describes."""

import numpy as np

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.features.analysis import BIN_HZ, FLOOR, HERTZ, decibels
from tonemood.features.mpeg7.harmonic import harmonic_peaks
from tonemood.features.pitch import HIGHEST_HZ, Pitch
from tonemood.features.table import Table, series

_SLOPE_BANDS_HZ = (50, 500), (500, 1500), (1500, 5000)
_ROLL_OFF_PERCENT = 25, 50, 75, 90


def spectral_shape(power: Floats) -> Table:
    """Return a series of 13 columns from a (frames, 257) spectrum at speech level 1.

    Slopes are in dB per kHz, roll-offs in octaves above 31.25 Hz and the entropy in nats. The alpha ratio compares
    the power above and below 1 kHz, and Hammarberg's index the peaks below and above 2 kHz, both in dB.
    """
    levels = decibels(power)
    shares = power / (power.sum(axis=1, keepdims=True) + FLOOR)
    cumulative = shares.cumsum(axis=1)
    return series(
        **{f"slope_{low}_{high}": _slope(levels, _bins(low, high)) for low, high in _SLOPE_BANDS_HZ},
        **{f"roll_off_{part}": np.log2(1 + (cumulative < part / 100).sum(axis=1)) for part in _ROLL_OFF_PERCENT},
        alpha_ratio=decibels(power[:, _bins(1000, 5000)].sum(axis=1)) - decibels(power[:, _bins(50, 1000)].sum(axis=1)),
        hammarberg=levels[:, _bins(0, 2000)].max(axis=1) - levels[:, _bins(2000, 5000)].max(axis=1),
        entropy=-(shares * np.log(shares + FLOOR)).sum(axis=1),
        flux=_flux(power),
        shape_flux=_flux(shares),
        cepstral_peak=np.fft.irfft(levels)[:, SAMPLE_RATE // HIGHEST_HZ : len(HERTZ)].max(axis=1),
    )


def voice_quality(power: Floats, pitch: Pitch) -> Table:
    """Return a series in dB, with zeros where unvoiced.

    Harmonic 1 over harmonic 2, 2 over 4, and 1 over the frame's power; then the harmonics-to-noise ratio.
    """
    voiced = pitch.voiced
    first, second, _, fourth = decibels(harmonic_peaks(power[voiced], pitch.hertz[voiced])[1][:, :4].T ** 2)
    strength = pitch.strength[voiced].clip(0.01, 0.999)
    values = np.zeros((len(power), 4), np.float32)
    values[voiced] = np.column_stack(
        [
            first - second,
            second - fourth,
            first - decibels(power[voiced].sum(axis=1)),
            decibels(strength / (1 - strength)),
        ]
    )
    return Table(["h1_h2", "h2_h4", "h1_share", "hnr"], values)


def _bins(low_hz: float, high_hz: float) -> slice:
    return slice(round(low_hz / BIN_HZ), round(high_hz / BIN_HZ))


def _slope(levels: Floats, bins: slice) -> Floats:
    centred = (HERTZ[bins] - HERTZ[bins].mean()) / 1000
    return np.einsum("fb,b->f", levels[:, bins], centred / (centred**2).sum())


def _flux(power: Floats) -> Floats:
    amplitude = np.sqrt(power)
    return np.linalg.norm(np.diff(amplitude, axis=0, prepend=amplitude[:1]), axis=1)
