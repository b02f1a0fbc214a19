"""The sound nearly as it is: its samples in segments, and its short-time spectrum."""

import numpy as np

from tonemood.audio import SAMPLE_RATE
from tonemood.features.analysis import Analysis
from tonemood.features.sound import Sound
from tonemood.features.table import Table, series


def raw(sound: Sound, *, segment_ms: int = 10, absolute: int = 0) -> Table:
    """Return (segments, 16 * segment_ms) samples. The segments abut, and zeros fill the last."""
    analysis = Analysis(sound, absolute)
    size = segment_ms * SAMPLE_RATE // 1000
    samples = np.pad(analysis.samples * analysis.gain, (0, -len(analysis.samples) % size))
    table = series(sample=samples.reshape(-1, size))
    return Table(table.columns, table.values, np.arange(len(table.values)) * segment_ms / 1000)


def stft(sound: Sound, *, absolute: int = 0) -> Table:
    """Return (frames, 257) power in decibels. Bin k is at k * 31.25 Hz."""
    analysis = Analysis(sound, absolute)
    return series(bin=analysis.level_db(analysis.power))
