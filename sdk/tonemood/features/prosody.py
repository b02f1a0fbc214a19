"""Pitch, voicing, energy, zero crossings, formants and pauses."""

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.analysis import Analysis, decibels
from tonemood.features.formants import formants
from tonemood.features.mel import HOP
from tonemood.features.pitch import Pitch, track_pitch
from tonemood.features.sound import FRAMES_PER_S, Sound
from tonemood.features.statistics import delta, runs, summary
from tonemood.features.table import Table, joined, scalars, series

_QUIET_DB = -25  # From the speech level.
_SHORTEST_PAUSE_FRAMES = 10


def prosody(sound: Sound, *, absolute: int = 0) -> Table:
    """Return a series of 9 columns."""
    analysis = Analysis(sound, absolute)
    pitch = track_pitch(analysis.samples)
    return joined(intonation(pitch), excitation(analysis, pitch), resonances(analysis))


def prosody_statistics(sound: Sound, *, absolute: int = 0) -> Table:
    """Return the `summary` of each column of `prosody`, and the timing. Pitch and formants count where voiced."""
    analysis = Analysis(sound, absolute)
    pitch = track_pitch(analysis.samples)
    return joined(
        summary(joined(intonation(pitch), resonances(analysis)), pitch.voiced),
        summary(excitation(analysis, pitch)),
        timing(analysis, pitch),
    )


def intonation(pitch: Pitch) -> Table:
    """Return a series: semitones above 55 Hz, and their change per second and per second squared."""
    semitones = pitch.semitones()
    velocity = delta(semitones) * FRAMES_PER_S
    return series(pitch=semitones, pitch_velocity=velocity, pitch_acceleration=delta(velocity) * FRAMES_PER_S)


def excitation(analysis: Analysis, pitch: Pitch) -> Table:
    """Return a series: voicing from 0 to 1, energy in decibels, and zero crossings per second."""
    negative = analysis.samples < 0
    crossings = np.diff(negative, prepend=negative[0]).reshape(-1, HOP).sum(axis=1)
    return series(
        voicing=pitch.strength,
        energy=analysis.level_db(analysis.power.sum(axis=1)),
        zero_crossings=crossings * FRAMES_PER_S,
    )


def resonances(analysis: Analysis) -> Table:
    """Return a series: the first three formants in hertz."""
    first, second, third = formants(analysis.power)[0].T
    return series(f1=first, f2=second, f3=third)


def audible(analysis: Analysis) -> np.ndarray:
    """Return a (frames,) mask of those within 25 dB of the speech level."""
    return decibels(analysis.power.sum(axis=1)) > _QUIET_DB


def timing(analysis: Analysis, pitch: Pitch) -> Table:
    """Return a vector on the pauses and the voiced and unvoiced stretches, from the first audible frame to the last.

    A pause is at least 0.1 s that is not `audible`.
    """
    heard = audible(analysis)
    known = np.flatnonzero(heard)
    spoken = slice(known[0], known[-1] + 1) if len(known) else slice(0)
    gaps = runs(~heard[spoken])
    duration_s = len(heard[spoken]) / FRAMES_PER_S
    return joined(
        scalars(duration_s=duration_s),
        _stretches(gaps[gaps >= _SHORTEST_PAUSE_FRAMES] / FRAMES_PER_S, duration_s, "pause"),
        _stretches(runs(pitch.voiced[spoken]) / FRAMES_PER_S, duration_s, "voiced"),
        _stretches(runs(~pitch.voiced[spoken]) / FRAMES_PER_S, duration_s, "unvoiced"),
    )


def _stretches(lengths_s: Floats, duration_s: float, name: str) -> Table:
    values = np.zeros(5)
    if len(lengths_s):
        rate, share = len(lengths_s) / duration_s, lengths_s.sum() / duration_s
        values = np.array([rate, share, lengths_s.mean(), lengths_s.std(), lengths_s.max()])
    return Table([f"{name}_{part}" for part in ("per_s", "share", "mean_s", "std_s", "longest_s")], values)
