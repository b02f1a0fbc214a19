"""The levelled samples and short-time spectrum from which the hand-made features start."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.features.mel import HOP
from tonemood.features.sound import Sound

WINDOW = 3 * HOP
FFT_SIZE = 512
BIN_HZ = SAMPLE_RATE / FFT_SIZE
HERTZ = (np.arange(FFT_SIZE // 2 + 1) * BIN_HZ).astype(np.float32)
FLOOR = 1e-10
"""The least power, relative to the speech level. It keeps the logarithms and ratios of silence finite."""

_HAMMING = np.hamming(WINDOW).astype(np.float32)
_ONE_SIDED = (np.where(HERTZ % (SAMPLE_RATE / 2), 2, 1) / (_HAMMING**2).sum()).astype(np.float32)
_PRODUCT_SIZE = 1 << 18  # Multiplications up to which OpenBLAS uses one thread.
_BLOCK_VALUES = 40_000


class Analysis:
    """A sound in frames of 30 ms, each centred on its 10 ms hop.

    Attributes:
        samples: (frames * 160,), without DC offset, scaled to a speech level of 1. That level is the mean power
            of the hops, each weighted by its own power, so silence does not change it.
        absolute: whether features should keep the recorded level.
        gain: what gives `samples` their recorded amplitude back if `absolute`, and otherwise 1.
        frames: (frames, 480), a view of the samples.
        power: (frames, 257) spectrum, at the frequencies `HERTZ`.
    """

    def __init__(self, sound: Sound, absolute: int = 0) -> None:
        samples = sound.samples[: sound.frames * HOP].astype(np.float64)
        samples -= samples.mean()
        power = hop_power(samples)
        amplitude = float(np.sqrt((power * power).sum() / power.sum())) if power.any() else 1.0
        samples /= amplitude
        self.samples = samples.astype(np.float32)
        self.absolute = bool(absolute)
        self.gain = amplitude if absolute else 1.0
        self.frames = sliding_window_view(np.pad(self.samples, HOP), WINDOW)[::HOP]
        self.power = np.concatenate([power_spectrum(self.frames[block]) for block in blocks(sound.frames, FFT_SIZE)])

    def level_db(self, power: Floats) -> Floats:
        """Return a power of `samples` in decibels: from the speech level, or if `absolute` from full scale."""
        return decibels(power) + np.float32(20 * np.log10(self.gain))


def blocks(rows: int, width: int) -> list[slice]:
    """Cut rows into blocks whose temporary arrays stay in the cache. Large ones are mapped afresh, which is slow."""
    step = _BLOCK_VALUES // width // 8 * 8  # The FFT takes rows in fours or eights.
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def hop_power(samples: Floats) -> Floats:
    """Return (frames,): the mean square of each 10 ms."""
    hops = samples.reshape(-1, HOP)
    return np.einsum("fs,fs->f", hops, hops) / HOP


def power_spectrum(frames: Floats) -> Floats:
    """Return (frames, 257) under a Hamming window. A row sums to its frame's mean square."""
    parts = padded_transform(np.einsum("fs,s->fs", frames, _HAMMING), FFT_SIZE).view(np.float32)
    np.square(parts, out=parts)
    power = parts[:, ::2] + parts[:, 1::2]
    power *= _ONE_SIDED
    return power


def padded_transform(rows: Floats, size: int) -> np.ndarray:
    """Return (rows, size // 2 + 1): the orthonormal Fourier transform of each row, with zeros added up to `size`."""
    # NumPy transforms several rows at once only if it need not pad them, and in single precision only with a `norm`.
    padded = np.zeros((len(rows), size), np.float32)
    padded[:, : rows.shape[1]] = rows
    return np.fft.rfft(padded, norm="ortho").astype(np.complex64, copy=False)


def decibels(power: Floats) -> Floats:
    return np.log(power + FLOOR) * np.float32(10 / np.log(10))


def project(rows: Floats, matrix: Floats) -> Floats:
    """Return rows @ matrix, multiplied in blocks so small that BLAS stays on one core."""
    step = _PRODUCT_SIZE // matrix.size
    return np.concatenate([rows[start : start + step] @ matrix for start in range(0, len(rows), step)])


def band_weights(edges_hz: Floats) -> Floats:
    """Return (257, edges - 1): the share of each bin that lies in each band."""
    low, high = (np.clip(HERTZ[:, None] + side * BIN_HZ / 2, 0, SAMPLE_RATE / 2) for side in (-1, 1))
    return np.diff(np.clip((edges_hz - low) / (high - low), 0, 1), axis=1).astype(np.float32)


def vertex(before: Floats, peak: Floats, after: Floats) -> tuple[Floats, Floats]:
    """Return the offset, within half a step, and the height of the parabola through three equally spaced values."""
    slope, bend = (after - before) / 2, np.minimum(before + after - 2 * peak, -1e-9)
    offset = np.clip(-slope / bend, -0.5, 0.5)
    return offset, peak + offset * (slope + offset * bend / 2)
