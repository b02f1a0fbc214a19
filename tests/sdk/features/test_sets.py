import json
import re
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from pytest import approx

from support.audio import RATE, ROOT, silence
from support.signals import STEADY, named, noise, sound, tone
from tonemood import TonemoodError
from tonemood.features import FEATURE_SETS, FrontEnd

every_set = pytest.mark.parametrize("name", FEATURE_SETS)
pytestmark = pytest.mark.filterwarnings("error")

AWKWARD = {
    "shortest silence": silence(0.12),
    "shortest tone": tone(200)[:1999],
    "offset": np.ones(4000),
    "click": np.arange(4000) == 2000,
    "nyquist": np.resize([1, -1], 4000),
    "rumble": tone(5)[:4000],
    "faint": noise(0.25) * 1e-38,
    "huge": noise(0.25) * 1e6,
    "loud then faint": np.concatenate([tone(600)[:2000], noise(0.2) * 1e-9]),
}


@every_set
def test_any_sound_gives_finite_named_values(name):
    front_end = FrontEnd(name)
    columns = front_end.columns
    assert len(set(columns)) == len(columns)
    for case, samples in AWKWARD.items():
        values = front_end(sound(samples))
        assert (values.dtype, values.ndim, values.shape[-1]) == (np.float32, 1 + front_end.series, len(columns)), case
        assert values.size and np.isfinite(values).all(), case


@every_set
@pytest.mark.parametrize("end", [0, 1], ids=["lowest", "highest"])
def test_the_settings_work_at_their_limits(name, end):
    front_end = FrontEnd(name, {key: limits[end] for key, limits in FEATURE_SETS[name].limits.items()})
    for samples in silence(0.12), tone(150) + noise() / 10:
        assert np.isfinite(front_end(sound(samples))).all()


def test_the_longest_sound(speech):
    assert np.isfinite(FrontEnd("handmade")(sound(np.resize(speech, 30 * RATE)))).all()


@every_set
def test_gain_changes_nothing(name, sentence):
    front_end = FrontEnd(name)
    np.testing.assert_allclose(front_end(sound(sentence / 128)), front_end(sound(sentence)), atol=1e-4)


def test_stft_and_raw_keep_the_level_if_asked():
    spectrum = FrontEnd("stft", {"absolute": 1})(sound(tone(1000, 0.1)))[STEADY]
    assert (spectrum.argmax(axis=1) == 32).all()
    assert (10 ** (spectrum / 10)).sum(axis=1) == approx(0.005, rel=1e-3)
    segments = FrontEnd("raw", {"absolute": 1, "segment_ms": 300})(sound(tone(1000, 0.1)))
    assert segments.shape == (4, 4800)
    np.testing.assert_allclose(segments.ravel(), np.pad(tone(1000, 0.1), (0, 3200)), atol=1e-6)


def test_segments_sum_up_their_frames(sentence):
    pitch, segments = named("prosody", sentence)["pitch"], named("segments", sentence)
    assert len(segments["pitch_mean"]) == 38
    assert segments["pitch_mean"][12] == approx(pitch[120:145].mean(), rel=1e-5)
    assert segments["pitch_change"][12] == approx(np.abs(np.diff(pitch[120:145])).mean(), rel=1e-4)


@pytest.mark.parametrize("name", ["mpeg7-series", "mpeg7-stats"])
def test_a_fitted_basis_travels_as_json(name, sentence):
    fitted = FrontEnd(name).fitted(sound(samples) for samples in (noise(), tone(200)))
    assert FrontEnd(name).needs_fitting and not fitted.needs_fitting
    assert FrontEnd(**json.loads(json.dumps(asdict(fitted)))) == fitted
    assert fitted.columns == FrontEnd(name).columns
    assert not np.allclose(fitted(sound(sentence)), FrontEnd(name)(sound(sentence)))
    with pytest.raises(TonemoodError, match="without sounds"):
        FrontEnd(name).fitted([])


def test_most_sets_have_nothing_to_fit():
    front_end = FrontEnd("mpeg7")
    assert not front_end.needs_fitting and front_end.fitted([]) is front_end


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("mfcc", {"count": 129}, "count must be"),
        ("mfcc", {"basis": [[0.0] * 58]}, "no setting 'basis'"),
        ("mpeg7-series", {"basis": [[0.0] * 58]}, "as components says"),
        ("mpeg7-series", {"components": 1, "basis": [[0.0] * 57]}, "58 numbers"),
        ("mpeg7-series", {"components": 1, "basis": "x"}, "58 numbers"),
        ("mpeg7-series", {"components": 1, "basis": [[float("nan")] * 58]}, "from -1 to 1"),
        ("mpeg7-series", {"components": 21, "basis": [[0.0] * 58] * 21}, "components must be"),
    ],
)
def test_bad_settings_are_refused(name, settings, message):
    with pytest.raises(TonemoodError, match=message):
        FrontEnd(name, settings)


def test_the_docs_give_each_sets_width():
    rows = re.findall(
        r"^\| `([\w-]+)` \| (series|vector) of ([\d,]+)", (ROOT / "docs/features.md").read_text("utf-8"), re.M
    )
    assert {name: (kind == "series", int(width.replace(",", ""))) for name, kind, width in rows} == {
        name: (entry.series, len(FrontEnd(name).columns)) for name, entry in FEATURE_SETS.items()
    }


def test_the_sets_are_imported_on_use_and_need_no_scipy():
    script = (
        "import sys, tonemood.cli; from tonemood.features import FEATURE_SETS, FrontEnd;"
        "assert 'tonemood.features.table' not in sys.modules;"
        "[FrontEnd(name).columns for name in FEATURE_SETS];"
        "assert 'scipy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
