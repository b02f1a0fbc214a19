import numpy as np
import pytest

from support.audio import silence
from tonemood.speech import STEP
from tonemood.speech.segmenter import Segmenter


class Eager(Segmenter):
    """Judges every step as it comes."""

    def _earliest(self, silence):
        return 0


def test_long_talk_is_cut_at_its_longest_pause_though_another_is_quieter(speech):
    words, hiss = speech[12_000:60_000], np.random.default_rng(0).normal(0, 3e-4, 8_800).astype(np.float32)
    audio = np.concatenate([np.tile(words, 3), hiss, words, silence(0.25), np.tile(words, 3)])
    first, second = Segmenter().finish(audio)
    assert 9.0 <= first.end <= second.start <= 9.55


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
