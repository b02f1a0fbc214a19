import sys
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy.signal import savgol_filter

from support.audio import RATE, silence
from support.signals import noise, sound, tone
from tonemood.features import FrontEnd


@pytest.fixture
def librosa(monkeypatch):
    """librosa without numba, which would spend half a minute compiling functions that no MFCC needs."""

    def uncompiled(first=None, *_, **__):
        return first if callable(first) else uncompiled

    decorators = dict.fromkeys(["jit", "njit", "vectorize", "guvectorize", "stencil"], uncompiled)
    monkeypatch.setitem(sys.modules, "numba", SimpleNamespace(**decorators))
    return pytest.importorskip("librosa")


def compute(name, samples, **settings):
    return FrontEnd(name, settings)(sound(samples))


@pytest.mark.parametrize(("count", "bands"), [(13, 80), (120, 128)])
def test_mfccs_agree_with_librosa(librosa, sentence, count, bands):
    power = np.abs(librosa.stft(np.pad(sentence, (240, 0)), n_fft=400, hop_length=160, center=False)) ** 2
    power[:2] = 0  # We leave out the bins of a DC offset.
    mel = librosa.feature.melspectrogram(S=power, sr=RATE, n_fft=400, n_mels=bands)
    level = np.average(mel.sum(axis=0), weights=mel.sum(axis=0))
    decibels = librosa.power_to_db(mel / level, amin=1e-7, top_db=None)
    expected = librosa.feature.mfcc(S=(decibels + 45) / 40, n_mfcc=count).T
    np.testing.assert_allclose(compute("mfcc", sentence, count=count), expected, atol=1e-3)


def test_deltas_are_slopes_over_five_frames(sentence):
    plain, first, second = np.split(compute("mfcc", sentence, count=13, deltas=2), 3, axis=1)
    np.testing.assert_array_equal(plain, compute("mfcc", sentence, count=13))
    for values, slopes in (plain, first), (first, second):
        np.testing.assert_allclose(slopes, savgol_filter(values, 5, 1, deriv=1, axis=0, mode="nearest"), atol=1e-5)


def test_the_statistics_keep_the_order_that_stored_models_expect(sentence):
    series = compute("mfcc", sentence)
    change = np.abs(np.diff(series, axis=0))
    expected = np.concatenate([series.mean(axis=0), series.std(axis=0), change.mean(axis=0), change.std(axis=0)])
    np.testing.assert_array_equal(compute("mfcc-stats", sentence), expected)


@pytest.mark.parametrize("seconds", [0.12, 1.37, 9])
def test_the_window_has_one_size_and_is_standardised(seconds):
    window = compute("mfcc-window", noise(seconds))
    assert window.shape == (26, 13)
    assert (window.mean(), window.std()) == approx((0, 1), abs=1e-5)
    np.testing.assert_array_equal(compute("mfcc-flat", noise(seconds)), window.ravel())


def test_the_window_is_the_mean_of_equal_parts(sentence):
    samples = sentence[: 26 * 15 * 160]
    means = compute("mfcc", samples, count=100).reshape(26, 15, 100).mean(axis=1)
    assert compute("mfcc-window", samples, count=100) == approx((means - means.mean()) / means.std(), abs=1e-4)


def test_a_short_clip_is_padded_at_both_ends():
    padded = np.concatenate([silence(0.8), tone(440), silence(0.8)])
    np.testing.assert_array_equal(compute("mfcc-window", tone(440)), compute("mfcc-window", padded, pad_ms=0))
