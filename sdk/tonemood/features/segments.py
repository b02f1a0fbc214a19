"""Segment-level features: one row for each short stretch, for a classifier that judges them one by one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonemood.features.analysis import Analysis
from tonemood.features.mfcc import mfcc
from tonemood.features.pitch import track_pitch
from tonemood.features.prosody import excitation, intonation
from tonemood.features.sound import FRAMES_PER_S, Sound
from tonemood.features.table import Table, joined


def segments(sound: Sound, *, count: int = 13, segment_ms: int = 250, step_ms: int = 100) -> Table:
    """Return (segments, 3 * (count + 6)): the mean, deviation and mean absolute change of MFCCs and prosody.

    A sound shorter than `segment_ms` is one segment.
    """
    analysis = Analysis(sound)
    pitch = track_pitch(analysis.samples)
    frames = joined(mfcc(sound, count=count), intonation(pitch), excitation(analysis, pitch))
    size, step = (round(time_ms * FRAMES_PER_S / 1000) for time_ms in (segment_ms, step_ms))
    parts = sliding_window_view(frames.values, min(size, sound.frames), axis=0)[::step]
    starts_s = np.arange(len(parts)) * step / FRAMES_PER_S
    statistics = {"mean": parts.mean(axis=2), "std": parts.std(axis=2), "change": np.abs(np.diff(parts)).mean(axis=2)}
    return joined(*(Table(frames.columns, values, starts_s).suffixed(name) for name, values in statistics.items()))
