import numpy as np
import pytest
from pytest import approx
from scipy.signal import lfilter

from support.audio import RATE, silence
from support.signals import STEADY, TIME, harmonics, named, noise, tone


def vowel(formants_hz, period=160):
    samples = lfilter([1], [1, -0.95], np.arange(RATE) % period == 0)
    for hertz in formants_hz:
        radius = np.exp(-np.pi * 80 / RATE)
        samples = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2], samples)
    return samples


def test_pitch_velocity_and_acceleration_of_a_glide():
    semitones = 12 + 6 * TIME + 10 * TIME**2
    columns = named("prosody", np.sin(2 * np.pi * np.cumsum(55 * 2 ** (semitones / 12)) / RATE))
    assert columns["pitch"][STEADY] == approx(semitones[80::160][STEADY], abs=0.2)
    assert columns["pitch_velocity"][STEADY] == approx(6 + 20 * TIME[80::160][STEADY], abs=2)
    assert columns["pitch_acceleration"][STEADY].mean() == approx(20, abs=3)


def test_energy_zero_crossings_and_voicing():
    columns = named("prosody", tone(300, 0.1), absolute=1)
    assert columns["energy"][STEADY] == approx(10 * np.log10(0.005), abs=0.05)
    assert columns["zero_crossings"].mean() == approx(600, abs=2)
    assert columns["voicing"][STEADY].min() > 0.99
    assert named("prosody", noise())["voicing"].mean() < 0.35


@pytest.mark.parametrize("formants_hz", [(700, 1200, 2600, 3500, 4500), (400, 2200, 3000, 3700, 4600)])
def test_formants_of_a_synthetic_vowel(formants_hz):
    columns = named("prosody", vowel(formants_hz))
    assert [np.median(columns[name]) for name in ("f1", "f2", "f3")] == approx(formants_hz[:3], rel=0.04)


def test_pauses_are_the_long_gaps_inside_the_speech():
    voice = harmonics(150, [1, 1])[: RATE // 2]
    gaps = [silence(seconds) for seconds in (1, 0.3, 0.05, 0.5, 1)]
    columns = named("prosody-stats", np.concatenate([part for gap in gaps for part in (voice, gap)][1:]))
    assert columns["duration_s"] == approx(2.85, abs=0.03)
    assert columns["pause_per_s"] * columns["duration_s"] == approx(2)
    assert columns["pause_mean_s"] == approx(0.4, abs=0.03)
    assert columns["pause_longest_s"] == approx(0.5, abs=0.03)
    assert columns["voiced_mean_s"] == approx(0.5, abs=0.03)
    assert columns["pitch_mean"] == approx(12 * np.log2(150 / 55), abs=0.05)


def test_pitch_and_formants_agree_with_praat(speech):
    praat = pytest.importorskip("parselmouth").Sound(speech.astype(float), RATE)
    ours = named("prosody", speech)
    voiced = named("mpeg7-series", speech)["aff"] > 0
    times = (np.arange(len(voiced)) + 0.5) / 100
    track, formants = praat.to_pitch_ac(0.01, pitch_floor=60, pitch_ceiling=650), praat.to_formant_burg(0.01)
    hertz = np.array([track.get_value_at_time(time) for time in times])
    assert np.mean(voiced == (hertz > 0)) > 0.9
    both = voiced & (hertz > 0)
    errors = np.abs(ours["pitch"] - 12 * np.log2(hertz / 55))[both]
    assert np.median(errors) < 0.15
    assert np.mean(errors < 1) > 0.95
    for number in 1, 2, 3:
        expected = np.array([formants.get_value_at_time(number, time) for time in times[both]])
        assert np.median(np.abs(ours[f"f{number}"][both] / expected - 1)) < 0.03
