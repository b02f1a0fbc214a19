import numpy as np
from pytest import approx

from support.signals import harmonics, named
from tonemood.features.analysis import HERTZ
from tonemood.features.timbre import spectral_shape


def shape_of(*spectra):
    table = spectral_shape(np.array(spectra, np.float32))
    return dict(zip(table.columns, table.values[-1], strict=True))


def test_the_shape_of_a_flat_spectrum_that_grows():
    shape = shape_of(np.ones(257), np.full(257, 4))
    assert shape["entropy"] == approx(np.log(257))
    assert shape["roll_off_50"] == approx(np.log2(129))
    assert shape["alpha_ratio"] == approx(10 * np.log10(128 / 30))
    assert (shape["flux"], shape["shape_flux"]) == approx((np.sqrt(257), 0), abs=1e-5)


def test_the_shape_of_a_tilted_spectrum():
    shape = shape_of(10 ** (-0.6 * HERTZ / 1000))
    assert [shape[f"slope_{band}"] for band in ("50_500", "500_1500", "1500_5000")] == approx([-6] * 3, abs=1e-3)
    assert shape["hammarberg"] == approx(12, abs=1e-3)


def test_the_cepstral_peak_is_half_the_ripple():
    assert shape_of(10 ** (0.8 * np.cos(2 * np.pi * HERTZ / 200)))["cepstral_peak"] == approx(4, abs=1e-3)


def test_harmonics_are_compared_in_decibels():
    columns = named("handmade", harmonics(200, [1, 0.5, 0.3, 0.125]))
    assert (columns["h1_h2_p50"], columns["h2_h4_p50"]) == approx((6.02, 12.04), abs=0.6)
    assert columns["hnr_p50"] > 25
