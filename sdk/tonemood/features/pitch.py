"""The fundamental frequency: peaks of the normalised autocorrelation, joined by the cheapest path."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.features.analysis import blocks, hop_power, padded_transform, vertex
from tonemood.features.mel import HOP

LOWEST_HZ, HIGHEST_HZ = 60, 650
_RATE = SAMPLE_RATE // 2
_LAGS = np.arange(_RATE // HIGHEST_HZ, _RATE // LOWEST_HZ + 2)
_LONGEST_LAG = 160
_CANDIDATES = 6
_VOICING = 0.5  # The correlation at which a frame is as likely voiced as not.
_SILENT_DB = -32  # Further below the speech level, voicing needs ever better evidence.
_OCTAVE_COST = 0.03  # Each multiple of a period correlates as well as the period: prefer the shortest.
_JUMP_COST = 0.5  # For each octave between two frames.
_SWITCH_COST = 0.2  # Between voiced and unvoiced.

_LOW_PASS = (np.sinc(np.arange(-5, 6) / 4) * np.hamming(11) / 4).astype(np.float32)
_RUMBLE_SAMPLES = _RATE // LOWEST_HZ


@dataclass(frozen=True)
class Pitch:
    """Each is (frames,). `hertz` is 0 where unvoiced; `strength`, from 0 to 1, is the correlation at the period."""

    hertz: Floats
    strength: Floats

    @property
    def voiced(self) -> np.ndarray:
        return self.hertz > 0

    def semitones(self) -> Floats:
        """Return (frames,) above 55 Hz, with straight lines across the unvoiced frames. Zeros if none is voiced."""
        known = np.flatnonzero(self.hertz)
        if not len(known):
            return np.zeros_like(self.hertz)
        return np.interp(np.arange(len(self.hertz)), known, 12 * np.log2(self.hertz[known] / 55))


def autocorrelation(samples: Floats, hop: int, longest: int) -> Iterator[Floats]:
    """Yield blocks of (frames, longest + 1): the cosine between each frame of three hops and the one that lag earlier.

    `samples` is a whole number of hops at a level near 1. hop + longest should be a size that an FFT is fast at.
    """
    size = hop + longest
    padded = np.pad(samples, (size, hop))
    contexts = sliding_window_view(padded, size)[::hop]
    scales = sliding_window_view(_inverse_norms(padded, 3 * hop), longest + 1)[::hop]
    for block in blocks(len(scales), size):
        # Frames overlap, so correlate each hop once and add them up in threes.
        context = contexts[block.start : block.stop + 2]
        spectrum = padded_transform(context[:, longest:], size)
        np.conjugate(spectrum, out=spectrum)
        spectrum *= np.fft.rfft(context, norm="ortho")
        hops = np.fft.irfft(spectrum, size, norm="ortho")[:, : longest + 1]
        products = hops[:-2] + hops[1:-1]
        products += hops[2:]
        products *= scales[block]
        products *= scales[block, -1:] * np.float32(np.sqrt(size))
        yield products[:, ::-1]


def track_pitch(samples: Floats) -> Pitch:
    """`samples` are those of an `Analysis`."""
    correlation = np.concatenate([*autocorrelation(_voice_band(samples), HOP // 2, _LONGEST_LAG)])
    hertz, strength = _candidates(correlation)
    octaves = np.log2(hertz / HIGHEST_HZ)
    level_db = 10 * np.log10(np.convolve(hop_power(samples), np.ones(3) / 3)[1:-1] + 1e-12)
    unvoiced = _VOICING + np.maximum(_SILENT_DB - level_db, 0) / 20
    path = _best_path(np.column_stack([strength + _OCTAVE_COST * (octaves + 2), unvoiced]), octaves)
    voiced = path < _CANDIDATES
    chosen = np.arange(len(path)), np.where(voiced, path, 0)
    return Pitch((hertz[chosen] * voiced).astype(np.float32), strength[chosen].clip(0, 1).astype(np.float32))


def _inverse_norms(samples: Floats, length: int) -> Floats:
    """Return 1 / norm of the `length` samples from each position."""
    energy = np.zeros(len(samples) + 1)
    np.cumsum(np.square(samples, out=energy[1:]), out=energy[1:])
    # The added energy, 70 dB down, keeps the rounding errors of loud neighbours out of silent frames.
    return 1 / np.sqrt((energy[length:] - energy[:-length]).astype(np.float32) + np.float32(1e-7 * length))


def _voice_band(samples: Floats) -> Floats:
    """Return the samples at 8 kHz, without rumble and without the hiss above 2 kHz."""
    low = np.convolve(samples, _LOW_PASS, "same")[::2]
    sums = np.cumsum(np.pad(low, (_RUMBLE_SAMPLES // 2 + 1, _RUMBLE_SAMPLES // 2)), dtype=np.float64)
    return low - (sums[_RUMBLE_SAMPLES:] - sums[:-_RUMBLE_SAMPLES]).astype(np.float32) / _RUMBLE_SAMPLES


def _candidates(correlation: Floats) -> tuple[Floats, Floats]:
    """Return the frequencies and heights of each frame's best peaks, (frames, 6). A missing one has height -1."""
    before, middle, after = (correlation[:, _LAGS[0] + shift : _LAGS[-1] + shift + 1] for shift in (-1, 0, 1))
    merit = np.where((middle > before) & (middle >= after), middle - 0.1 * np.log2(_LAGS, dtype=np.float32), -np.inf)
    frames = np.arange(len(merit))
    best, found = np.empty((2, len(merit), _CANDIDATES), int)
    for rank in range(_CANDIDATES):
        best[:, rank] = merit.argmax(axis=1)
        found[:, rank] = np.isfinite(merit[frames, best[:, rank]])
        merit[frames, best[:, rank]] = -np.inf
    offset, height = vertex(*(values[frames[:, None], best] for values in (before, middle, after)))
    return _RATE / (_LAGS[best] + offset), np.where(found, height, -1)


def _best_path(merit: Floats, octaves: Floats) -> np.ndarray:
    """Viterbi's algorithm. Return (frames,) columns of `merit`, whose last one stands for an unvoiced frame."""
    steps = np.full((len(merit) - 1, _CANDIDATES + 1, _CANDIDATES + 1), -_SWITCH_COST)
    steps[:, :-1, :-1] = -_JUMP_COST * np.abs(octaves[:-1, :, None] - octaves[1:, None, :])
    steps[:, -1, -1] = 0
    steps += merit[1:, None, :]
    total = merit[0]
    for step in steps:
        step += total[:, None]
        total = np.maximum.reduce(step)
    path = [int(total.argmax())]
    for origins in steps.argmax(axis=1)[::-1].tolist():
        path.append(origins[path[-1]])
    return np.array(path[::-1])
