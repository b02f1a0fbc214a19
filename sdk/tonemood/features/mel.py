"""The mel spectrogram that the speech check and the networks share."""

import numpy as np

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE

BANDS = 80
HOP = 160
WINDOW = 400
HISTORY = WINDOW - HOP
"""Samples before a hop that its frame also covers."""

# Frames go through the filters in groups of one size, each frame always in the same row. BLAS then rounds alike
# however the audio was cut into chunks, and stays on one core.
_GROUP = 16
_BATCH_FRAMES = 400


def mel_filters(bands: int, fft_size: int) -> Floats:
    """Return (fft_size // 2 + 1, bands) triangles of unit area on Slaney's scale, from 0 to 8 kHz.

    The scale is linear up to 1 kHz (15 mel), and above it gains 27 mel for each factor of 6.4.
    """
    mels = np.linspace(0, 15 + 27 * np.log(SAMPLE_RATE / 2000) / np.log(6.4), bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * 6.4 ** ((mels - 15) / 27))
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.arange(fft_size // 2 + 1)[:, None] * SAMPLE_RATE / fft_size
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    return (triangles * 2 / (high - low)).astype(np.float32)


_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_FILTERS = mel_filters(BANDS, WINDOW) * WINDOW**2
_FILTERS[:2] = 0  # Under this window a DC offset reaches the first two bins and no others.


def _filter_block(bands: slice) -> tuple[slice, slice, Floats]:
    used = np.flatnonzero(_FILTERS[:, bands].any(axis=1))
    bins = slice(used[0], used[-1] + 1)
    return bins, bands, _FILTERS[bins, bands].copy()


# The filters are mostly zeros: three blocks along the diagonal hold the rest.
_FILTER_BLOCKS = [_filter_block(bands) for bands in (slice(0, 48), slice(48, 64), slice(64, BANDS))]


def mel_power(samples: Floats, first_frame: int = 0) -> Floats:
    """Return (frames, 80) mel power: Whisper's analysis, but with frames that never look ahead.

    `samples` is mono at 16 kHz and begins with `HISTORY` samples of context. Each frame is a 25 ms
    Hann window that ends with its 10 ms hop. `first_frame` counts those of the stream that came before.
    """
    count = (len(samples) - HISTORY) // HOP
    samples = np.ascontiguousarray(samples)
    frames = np.ndarray((count, WINDOW), samples.dtype, samples, 0, (HOP * samples.itemsize, samples.itemsize))
    skipped = first_frame % _GROUP
    mel = np.empty((-(-(skipped + count) // _GROUP), _GROUP, BANDS), np.float32)
    # One block for all the work, and the largest: malloc keeps that for the next call. Several of a like size would go
    # back to the system each time, and fetching them again takes longer than the transform.
    scratch = np.empty(_BATCH_FRAMES * 2 * WINDOW, samples.dtype)
    for row in range(0, skipped + count, _BATCH_FRAMES):
        groups = mel[row // _GROUP : (row + _BATCH_FRAMES) // _GROUP]
        batch = frames[max(row - skipped, 0) : row - skipped + _BATCH_FRAMES]
        power = _power(batch, max(skipped - row, 0), len(groups), scratch)
        for bins, bands, weights in _FILTER_BLOCKS:
            np.matmul(power[:, :, bins], weights, out=groups[:, :, bands])
    return mel.reshape(-1, BANDS)[skipped : skipped + count]


def _power(frames: Floats, skipped: int, groups: int, scratch: Floats) -> Floats:
    """Return the power spectra as (groups, _GROUP, bins), in `scratch`, with rows of zeros before and after."""
    windowed = np.einsum("fs,s->fs", frames, _HANN, out=scratch[: frames.size].reshape(frames.shape))
    # Only with a float32 scale factor, which "forward" brings, does NumPy transform in single precision.
    parts = np.fft.rfft(windowed, norm="forward").astype(np.complex64, copy=False).ravel().view(np.float32)
    np.square(parts, out=parts)
    power = scratch.view(np.float32)[: groups * _GROUP * len(_FILTERS)]
    start, end = skipped * len(_FILTERS), (skipped + len(frames)) * len(_FILTERS)
    np.add(parts[::2], parts[1::2], out=power[start:end])
    power[:start] = power[end:] = 0
    return power.reshape(groups, _GROUP, -1)
