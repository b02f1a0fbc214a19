import numpy as np
import pytest
from pytest import approx

from support.audio import RATE
from support.signals import STEADY, TIME, harmonics, named, noise, sound, tone
from tonemood.features import FrontEnd
from tonemood.features.analysis import Analysis
from tonemood.features.mpeg7 import spectral
from tonemood.features.mpeg7.basis import spectrum_basis, unit_envelope


def steady(samples, **settings):
    return {name: values[STEADY] for name, values in named("mpeg7-series", samples, **settings).items()}


def test_ap_and_awf_of_a_tone():
    columns = steady(tone(1000, 0.5), absolute=1)
    assert columns["ap"] == approx(10 * np.log10(0.125), abs=1e-3)
    assert columns["awf_min"] == approx(-0.5)
    assert columns["awf_max"] == approx(0.5)
    assert steady(tone(1000, 0.5))["ap"] == approx(0, abs=1e-3)


@pytest.mark.parametrize(("hertz", "shares"), [(700, {4: 1}), (2900, {6: 1}), (1000, {4: 0.5, 5: 0.5})])
def test_ase_puts_a_tone_in_its_octave_and_shares_an_edge(hertz, shares):
    bands = spectral.envelope(Analysis(sound(tone(hertz))).power)[STEADY].mean(axis=0)
    assert bands == approx([shares.get(band, 0) for band in range(9)], abs=2e-3)


@pytest.mark.parametrize("per_octave", [1, 8])
def test_ase_sums_to_the_frames_power(per_octave):
    analysis = Analysis(sound(noise()))
    expected = np.average(analysis.frames**2, weights=np.hamming(480) ** 2, axis=1)
    assert spectral.envelope(analysis.power, per_octave).sum(axis=1) == approx(expected, rel=1e-4)


def test_asc_ass_and_sc_of_tones():
    one = steady(tone(2000))
    assert one["asc"] == approx(1, abs=0.01)
    assert one["ass"] == approx(0, abs=0.03)
    # Powers of 4 to 1, at -1 and 2 octaves from 1 kHz.
    two = steady(tone(500, 2) + tone(4000))
    assert two["asc"] == approx(-0.4, abs=0.01)
    assert two["ass"] == approx(1.2, abs=0.01)
    assert two["sc"] == approx(1200, abs=2)


def test_the_bins_under_the_low_edge_count_as_one():
    centroid, spread = spectral.centroid_and_spread(np.float32([[1, 3] + [0] * 255]))
    assert (centroid[0], spread[0]) == approx((-5, 0), abs=1e-2)


def test_asf_is_one_for_an_impulse_and_low_at_a_tone():
    clicks = np.zeros(RATE)
    clicks[240::480] = 1
    assert [np.mean(steady(clicks)[f"asf_{band}"]) for band in (0, 8, 18)] == approx([1, 1, 1], abs=1e-2)
    columns = steady(tone(3100) + noise() / 100)
    assert columns["asf_14"].max() < 0.05 < 0.6 < columns["asf_10"].mean()


def test_asf_groups_bins_from_1_khz():
    alternating = np.float32([[1, 9] * 128 + [1]])
    flatness = spectral.flatness(alternating)[0]
    assert flatness[:8] == approx(3 / 5, abs=0.05)  # Exactly, in the bands of an even number of bins.
    assert flatness[8:] == approx([1] * 11)


@pytest.mark.parametrize("hertz", [65, 110, 233.3, 440, 620])
@pytest.mark.parametrize("amplitudes", [[1], [1] * 10, [0, 1, 1, 1]], ids=["pure", "rich", "no fundamental"])
def test_aff(hertz, amplitudes):
    columns = steady(harmonics(hertz, amplitudes))
    assert columns["aff"] == approx(hertz, rel=0.005)
    assert columns["aff_confidence"].min() > 0.9


def test_noise_is_neither_voiced_nor_harmonic():
    columns = steady(noise())
    assert not columns["aff"].any()
    assert columns["ah_ratio"].max() < 0.25
    assert columns["ah_limit"] == approx(-5)


@pytest.mark.parametrize("noise_power", [0, 0.1, 0.5])
def test_the_harmonic_ratio_is_the_periodic_share(noise_power):
    samples = harmonics(200, [1, 1]) + noise() * np.sqrt(noise_power)
    assert steady(samples)["ah_ratio"].mean() == approx(1 / (1 + noise_power), abs=0.03)


def test_the_upper_limit_is_where_the_harmonics_end():
    assert np.median(steady(harmonics(200, [1] * 10) + noise() / 5)["ah_limit"]) == approx(1, abs=0.05)
    assert steady(harmonics(200, [1] * 39))["ah_limit"] == approx(3, abs=0.05)


def test_lat_and_tc_of_a_ramp():
    # The power rises in a line for 0.8 s and falls for 0.2 s: a triangle.
    columns = named("mpeg7-stats", tone(1000) * np.sqrt(np.interp(TIME, [0, 0.8, 1], [0, 1, 0])))
    assert columns["lat"] == approx(np.log10(0.98 * 0.8), abs=0.01)
    assert columns["tc"] == approx((0 + 0.8 + 1) / 3, abs=1e-3)


def test_hsc_hss_hsd_and_hsv_of_steady_harmonics():
    amplitudes = np.tile([1.0, 0.25], 10)[:19]
    hertz = 400 * np.arange(1, 20)
    columns = steady(harmonics(400, amplitudes))
    centroid = np.average(hertz, weights=amplitudes)
    spread = np.sqrt(np.average((hertz - centroid) ** 2, weights=amplitudes**2)) / centroid
    # Each peak over its local mean: the two at the ends, 8 more high ones, 9 low ones.
    deviation = (2 * np.log10(1 / 0.625) + 8 * np.log10(1 / 0.5) + 9 * np.log10(0.75 / 0.25)) / 19
    assert columns["hsc"] == approx(centroid, rel=0.01)
    assert columns["hss"] == approx(spread, rel=0.01)
    assert columns["hsd"] == approx(deviation, rel=0.03)
    assert columns["hsv"] == approx(0, abs=1e-3)


def test_hsv_of_a_spectrum_that_turns():
    # The amplitudes of two harmonics turn by 0.1 radians a frame, and stay positive for frames 0 to 15.
    samples = tone(400) * np.cos(10 * TIME) + tone(800) * np.sin(10 * TIME)
    assert named("mpeg7-series", samples)["hsv"][4:12] == approx(1 - np.cos(0.1), rel=0.1)


def test_asb_is_the_singular_vectors_of_all_sounds(sentence):
    shapes = [unit_envelope(Analysis(sound(samples)))[1] for samples in (sentence, noise())]
    expected = np.linalg.svd(np.vstack(shapes).astype(float), full_matrices=False)[2][:5]
    assert np.abs(expected @ spectrum_basis(shapes, 5)) == approx(np.eye(5), abs=1e-4)


def test_asb_and_asp_of_a_spectrum_that_never_changes():
    samples = harmonics(100, [1] * 79)
    levels = 10 * np.log10(spectral.envelope(Analysis(sound(samples)).power, 8)[50] + 1e-10)
    first = named("mpeg7-stats", samples)
    assert np.abs([first[f"asb_0_{band}"] for band in range(58)]) == approx(
        np.abs(levels) / np.linalg.norm(levels), abs=5e-3
    )
    columns = steady(samples)
    assert columns["asp_0"] == approx(np.linalg.norm(levels), rel=1e-4)
    assert np.abs(columns["asp_1"]) == approx(1, abs=1e-3)


def test_asp_is_on_the_fitted_basis(sentence):
    front_end = FrontEnd("mpeg7-series", {"components": 3}).fitted(map(sound, [noise(), tone(300)]))
    shapes = unit_envelope(Analysis(sound(sentence)))[1]
    assert front_end(sound(sentence))[:, -3:] == approx(shapes @ np.transpose(front_end.settings["basis"]), abs=1e-5)


def test_loudness_doubles_with_10_db():
    quiet, loud = (named("mpeg7", tone(1000, level), absolute=1) for level in (0.01, 0.01 * 10**0.5))
    assert loud["sone_8_mean"] / quiet["sone_8_mean"] == approx(2, rel=1e-3)
    # 1 kHz at 53 dB, where the outer ear takes 3.4 dB.
    assert quiet["sone_8_mean"] == approx(2 ** ((53 - 3.4 - 40) / 10), rel=0.03)
    assert named("mpeg7", tone(5000))["sharpness_mean"] > 2 * quiet["sharpness_mean"]


def test_the_utterance_vector_sums_up_the_series(sentence):
    series, vector = named("mpeg7-series", sentence), named("mpeg7", sentence, covariances=1)
    assert vector["asc_mean"] == approx(series["asc"].mean(), rel=1e-4)
    assert vector["asc_ass_cov"] == approx(np.cov(series["asc"], series["ass"], bias=True)[0, 1], rel=1e-4)
    assert vector["ap_change_mean"] == approx(np.abs(np.diff(series["ap"])).mean(), rel=1e-4)
    assert vector["ap_change_var"] == approx(np.diff(series["ap"]).var(), rel=1e-4)
    assert vector["aff_mean"] == approx(series["aff"][series["aff"] > 0].mean(), rel=1e-4)
