"""The fundamental frequency: peaks of the normalised autocorrelation, joined by the cheapest path."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.features.analysis import blocks, hop_power, vertex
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
_HORIZON = 8  # Frames.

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

    `samples` is at a level near 1. Both its length and `longest` are whole numbers of hops.

    Each hop is transformed once, at its place in a ring as long as itself and its history. The spectrum of that
    whole ring is then a sum of the hops' spectra, and a frame's correlation the sum of those of its three hops.
    """
    size, places = hop + longest, longest // hop + 1
    hops = np.pad(samples, (size, hop)).reshape(-1, hop)
    scales = sliding_window_view(_inverse_norms(hops)[::-1].copy(), longest + 1)[::-hop]
    for block in blocks(len(scales), size):
        needed = hops[block.start : block.stop + places + 1]
        rings = np.zeros((len(needed), places, hop), np.float32)
        rings[np.arange(len(needed)), np.arange(len(needed)) % places] = needed
        spectra = np.fft.rfft(rings.reshape(-1, size), norm="ortho")
        cross = _moving_sum(spectra, places)
        np.conjugate(cross, out=cross)
        cross *= spectra[places - 1 :]
        products = _moving_sum(np.fft.irfft(cross, size, norm="ortho"), 3)[:, : longest + 1] * scales[block]
        products *= scales[block, :1] * np.float32(np.sqrt(size))
        yield products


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


def _moving_sum(rows: np.ndarray, count: int) -> np.ndarray:
    length = len(rows) - count + 1
    total = rows[:length] + rows[1 : length + 1]
    for start in range(2, count):
        total += rows[start : start + length]
    return total


def _inverse_norms(hops: Floats) -> Floats:
    """Return 1 / norm of the three hops' worth of samples from each position in (hops, hop)."""
    before = np.zeros((len(hops) + 1, hops.shape[1] + 1), np.float32)
    np.cumsum(hops * hops, axis=1, out=before[:-1, 1:])
    whole, before = before[:, -1:], before[:, :-1]
    # Sums within a hop need no double precision. The floor, 70 dB down, hides the rounding errors of loud neighbours.
    energy = (whole[:-3] - before[:-3]) + (whole[1:-2] + whole[2:-1] + np.float32(3e-7 * hops.shape[1])) + before[3:]
    return 1 / np.sqrt(energy.ravel()[: 1 - hops.shape[1]])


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
    """Return (frames,) columns of `merit`, whose last one stands for an unvoiced frame.

    Each frame takes its state on the best path through the frames within `_HORIZON` of it. Unlike Viterbi's
    algorithm, which goes frame by frame, this works on all of them at once.
    """
    merit, octaves = (np.ascontiguousarray(values.T, np.float32) for values in (merit, octaves))
    costs = np.full((len(merit), len(merit), merit.shape[1] - 1), _SWITCH_COST, np.float32)
    costs[:-1, :-1] = _JUMP_COST * np.abs(octaves[:, None, :-1] - octaves[:, 1:])
    costs[-1, -1] = 0
    onward, back = merit[:, None, :-1] - costs, merit[:, None, 1:] - costs.swapaxes(0, 1).copy()
    past, future = np.zeros_like(merit), np.zeros_like(merit)
    for _ in range(_HORIZON):
        past[:, 1:] = np.maximum.reduce(onward + past[:, None, :-1])
        future[:, :-1] = np.maximum.reduce(back + future[:, None, 1:])
    return (past + merit + future).argmax(axis=0)
