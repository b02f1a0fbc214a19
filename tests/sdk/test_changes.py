"""Where utterances part, on made-up phrases whose voices are known."""

from dataclasses import replace

import numpy as np
import pytest

from support.audio import RATE
from tonemood.changes import Changes, Phrase
from tonemood.model import Model
from tonemood.reading import unit
from tonemood.scorer import Scorer


@pytest.fixture
def changes_between(nano, speech):
    """Takes (pause, voice, seconds) for each phrase. Before them, voices 0 and 1 have taken turns for 15 s."""
    mood, rng = nano.classify(speech, RATE), np.random.default_rng(0)
    line, *voices = np.eye(len(mood.reading.identity))

    def reading(voice, seconds):
        """As in a call, the line and the words say more than the voice does."""
        identity = unit(line + 0.5 * voices[voice] + 0.7 * unit(rng.standard_normal(len(line))))
        return replace(mood.reading, identity=identity, seconds=seconds)

    def between(*phrases):
        changes = Changes(Scorer(Model("nano")))
        for turn in range(10):
            under_way = changes.begin(1.5 * turn, 1.5 * turn + 1.3)
            changes.hear(reading(turn % 2, 1.3))
        assert under_way
        return changes.between([Phrase(pause, -20.0, None, reading(*said), mood) for pause, *said in phrases])

    return between


@pytest.mark.parametrize(("last", "expected"), [(0, [False, False]), (1, [False, True])])
def test_a_short_phrase_between_two_voices_does_not_hide_their_change(changes_between, last, expected):
    assert changes_between((0, 0, 1.5), (1, 0, 0.4), (2, last, 1.5)) == expected


def test_in_an_exchange_the_voice_counts_for_more_than_the_pause(changes_between):
    assert changes_between((0, 0, 1.5), (6, 0, 1.5), (0, 1, 1.5)) == [False, True]
