import numpy as np
import pytest

from support.audio import silence
from tonemood.speech import STEP
from tonemood.speech.segmenter import Segmenter


class Eager(Segmenter):
    """Judges every step as it comes."""

    def _earliest(self, silence):
        return 0


@pytest.mark.parametrize("options", [{"silence_ms": 100}, {"silence_ms": 320, "interim": True}, {"silence_ms": 2_000}])
def test_judging_in_batches_delays_no_segment(speech, options):
    word = speech[12_000:17_000]
    audio = np.concatenate([silence(1), word, silence(2.2), speech, speech[:72_000], silence(2.2)])

    def arrivals(segmenter):
        steps = enumerate(audio[: len(audio) // STEP * STEP].reshape(-1, STEP))
        return [(index, found.start, found.end, found.final) for index, step in steps for found in segmenter.feed(step)]

    expected = arrivals(Eager(**options))
    assert len(expected) >= 3
    assert arrivals(Segmenter(**options)) == expected
