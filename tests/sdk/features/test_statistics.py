import numpy as np
from pytest import approx

from tonemood.features import statistics
from tonemood.features.table import series


def by_name(table):
    return dict(zip(table.columns, table.values, strict=True))


def test_a_summary_skips_the_rows_left_out_and_the_jumps_across_them():
    table = series(x=np.array([0.0, 1, 2, 500, 10, 9]))
    kept = table.values[:, 0] < 100
    result = by_name(statistics.summary(table, kept))
    assert [result[f"x_p{share}"] for share in (5, 25, 50, 75, 95)] == approx(
        np.percentile([0, 1, 2, 10, 9], [5, 25, 50, 75, 95])
    )
    assert (result["x_mean"], result["x_change_mean"], result["x_change_std"]) == approx((4.4, 1, 0))
    assert not statistics.summary(table, np.zeros(6, bool)).values.any()


def test_the_slopes_and_thirds_of_a_line():
    line = series(x=np.arange(300) * -2.0)
    assert by_name(statistics.slopes(line)) == approx(
        {"x_slope_size": 2, "x_slope_p5": -2, "x_slope_p95": -2}, rel=0.01
    )
    assert by_name(statistics.thirds(line)) == approx({"x_start": 200, "x_middle": 0, "x_end": -200}, abs=1e-3)


def test_a_rhythm_lands_in_its_band():
    variances = np.exp(statistics.modulation(series(x=2 * np.sin(2 * np.pi * 6 * np.arange(1500) / 100))).values)
    assert variances == approx([0, 0, 2, 0, 0, 0], abs=0.02)
