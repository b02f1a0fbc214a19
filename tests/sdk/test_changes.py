"""Where utterances part, on made-up phrases whose voices are known."""

from dataclasses import replace

import numpy as np
import pytest

from support.audio import RATE
from tonemood.changes import Changes, Phrase
from tonemood.model import Model
from tonemood.scorer import Scorer


@pytest.mark.parametrize(("last", "expected"), [(0, [False, False]), (1, [False, True])])
def test_a_short_phrase_between_two_voices_does_not_hide_their_change(nano, speech, last, expected):
    mood = nano.classify(speech, RATE)
    changes, voices = Changes(Scorer(Model("nano"))), np.eye(len(mood.reading.identity), dtype=np.float32)
    for start_s in range(0, 15, 3):
        under_way = changes.begin(start_s, start_s + 2.7)
    phrases = [
        Phrase(pause, -20.0, None, replace(mood.reading, identity=voices[voice], seconds=seconds), mood)
        for pause, voice, seconds in [(0, 0, 1.5), (1, 0, 0.4), (2, last, 1.5)]
    ]
    assert under_way
    assert changes.between(phrases) == expected
