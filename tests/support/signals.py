"""Signals whose features are known in closed form."""

import numpy as np

from support.audio import RATE
from tonemood.features import FrontEnd, Sound

TIME = np.arange(RATE) / RATE
STEADY = slice(10, -10)
"""The frames that are clear of a signal's ends."""


def tone(hertz, amplitude=1.0):
    return amplitude * np.sin(2 * np.pi * hertz * TIME)


def harmonics(hertz, amplitudes):
    return sum(tone(hertz * number, amplitude) for number, amplitude in enumerate(amplitudes, 1))


def noise(seconds=1, seed=0):
    return np.random.default_rng(seed).standard_normal(round(seconds * RATE))


def sound(samples):
    return Sound(np.asarray(samples, np.float32))


def named(name, samples, **settings):
    """Return each column of a feature set by its name."""
    table = FrontEnd(name, settings).table(sound(samples))
    return dict(zip(table.columns, table.values.T, strict=True))
