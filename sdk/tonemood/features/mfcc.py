"""Mel-frequency cepstral coefficients: as a series, as statistics, and as a window of fixed size."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonemood.arrays import Floats
from tonemood.features.analysis import project
from tonemood.features.logmel import log_mel
from tonemood.features.mel import BANDS, HISTORY, HOP, WINDOW, mel_filters
from tonemood.features.sound import FRAMES_PER_S, Sound
from tonemood.features.statistics import delta, moments, movement
from tonemood.features.table import Table, flattened, joined, series

FINE_BANDS = 128
WINDOW_ROWS = 26
_PAD_MS = 2600


def mfcc(sound: Sound, *, count: int = 20, deltas: int = 0) -> Table:
    """Return (frames, count * (1 + deltas)): the orthonormal DCT-II of the log-mel, then its `delta` and theirs.

    The 80 bands of the log-mel give only 80 coefficients, so a greater count is taken from 128 bands.
    """
    orders = [_cosine_transform(log_mel(sound if count <= BANDS else _finer(sound.samples)), count)]
    for _ in range(deltas):
        orders.append(delta(orders[-1]))
    return series(**dict(zip(("mfcc", "mfcc_delta", "mfcc_delta2"), orders, strict=False)))


def mfcc_statistics(sound: Sound, *, count: int = 20, deltas: int = 0) -> Table:
    """Return the means and deviations of the columns of `mfcc`, then of their absolute differences."""
    table = mfcc(sound, count=count, deltas=deltas)
    return joined(moments(table), movement(table))


def mfcc_window(sound: Sound, *, count: int = 13, pad_ms: int = _PAD_MS) -> Table:
    """Return (26, count): the mean MFCCs, from 128 bands, of 26 equal parts, at mean 0 and deviation 1 as a whole.

    A sound shorter than `pad_ms` first gets zeros at its head and tail.
    """
    missing = max(pad_ms * FRAMES_PER_S // 1000 - sound.frames, 0)
    head = missing // 2
    samples = np.pad(sound.samples, (head * HOP, (missing - head) * HOP))
    frames = _cosine_transform(log_mel(_finer(samples)), count)
    edges = np.linspace(0, len(frames), WINDOW_ROWS + 1)
    shares = np.diff(np.clip(edges[:, None] - np.arange(len(frames)), 0, 1), axis=0)
    window = np.einsum("rf,fc->rc", shares / edges[1], frames)
    table = series(mfcc=(window - window.mean()) / max(window.std(), 1e-6))
    return Table(table.columns, table.values, (edges[:-1] - head) / FRAMES_PER_S)


def mfcc_flat(sound: Sound, *, count: int = 13, pad_ms: int = _PAD_MS) -> Table:
    """Return (26 * count,): `mfcc_window`, row after row."""
    return flattened(mfcc_window(sound, count=count, pad_ms=pad_ms))


def _cosine_transform(bands: Floats, count: int) -> Floats:
    size = bands.shape[1]
    basis = np.cos(np.pi / size * (np.arange(size) + 0.5) * np.arange(count)[:, None]) * np.sqrt(2 / size)
    basis[0] /= np.sqrt(2)
    return np.einsum("fb,cb->fc", bands, basis.astype(np.float32))


def _finer(samples: Floats) -> Sound:
    """Return the sound with a mel spectrogram of 128 bands, on the frames of the usual one."""
    frames = sliding_window_view(np.pad(samples, (HISTORY, 0)), WINDOW)[::HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(WINDOW + 1)[:-1])) ** 2
    # The first two bins hold any DC offset.
    return Sound(samples, project(power[:, 2:], _fine_filters()[2:]).astype(np.float32))


@cache
def _fine_filters() -> Floats:
    return mel_filters(FINE_BANDS, WINDOW).astype(np.float64)
