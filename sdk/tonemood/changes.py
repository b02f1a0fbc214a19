"""Decides whether two phrases in a row are two utterances."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tonemood.mood import Mood
from tonemood.reading import Reading
from tonemood.scorer import Scorer

_REMEMBERED, _FEWEST_REMEMBERED = 24, 5
_LULL_S = 1.0
_SENTENCE_S, _ENOUGH_S = 1.0, 1.5
_CLEAR_PAUSE, _LONG_PAUSE = 3, 6  # Steps, after the hangover.
_EXCHANGE_PAUSES, _EXCHANGE_S = 4, 8.0
_BACKGROUND_DB = 15.0
_PLAIN = 0.8  # The share of the scores that moves to other labels when the mood plainly changes.
_PLAIN_AROUSAL = 0.35  # Labels that are closer than this, such as neutral and disgusted, are easily confused.


@dataclass(frozen=True, slots=True)
class Phrase:
    """`pause` counts the steps without speech before it. `mood` is that of the phrase alone."""

    pause: int
    level_db: float
    side: int | None
    reading: Reading
    mood: Mood


class Cues(NamedTuple):
    """What speaks for a change of voice.

    Two short phrases say little about whether they are one voice. So each is compared with the latest phrases, and
    those likenesses are compared: they heed only the ways in which the voices of this recording differ.

    Attributes:
        apart: how far the two phrases' likenesses differ, times their length.
        opposed: how far the phrases that one resembles are those that the other does not, times the length and `talk`.
        pause: its steps, up to a quarter of a second.
        mood: the share of the scores that moves to other labels, times the length.
        talk: from 0 to 1, which it reaches after four pauses and 8 s of talk without a lull.
    """

    apart: float
    opposed: float
    pause: float
    mood: float
    talk: float


# Log odds, from a logistic regression on development speakers' calls, monologues and hesitant sentences. They were
# then moved to find the most turns, since two turns taken for one lose a mood, and one taken for two loses little.
_WEIGHTS = Cues(apart=3.9, opposed=67.0, pause=0.35, mood=2.2, talk=4.5)
_BIAS = -7.4
_USUALLY_APART = 0.32  # In place of that cue, where too little was heard or the model has no identity output.


class Changes:
    """In a quick exchange a pause mostly is a change of speaker, and in a lone sentence it mostly is not."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._identity = scorer, scorer.model.metadata.identity
        self._recent: deque[Reading] = deque(maxlen=_REMEMBERED)
        self._sides: set[int] = set()
        self._end_s = -np.inf
        self._pauses, self._talk_s = 0, 0.0

    def begin(self, start_s: float, end_s: float) -> bool:
        """Note when the next phrases are spoken, and return whether an exchange is under way."""
        self._pauses, self._talk_s = (self._pauses + 1, self._talk_s) if start_s - self._end_s < _LULL_S else (0, 0.0)
        self._talk_s += end_s - start_s
        self._end_s = end_s
        return self._talk() >= 1

    def _talk(self) -> float:
        return min(self._pauses / _EXCHANGE_PAUSES, self._talk_s / _EXCHANGE_S, 1)

    def hear(self, reading: Reading) -> None:
        self._recent.append(reading)

    def between(self, phrases: Sequence[Phrase]) -> list[bool]:
        """Hear the phrases, and return for each but the first whether it begins an utterance.

        The likeliest neighbours are joined first. Together they are longer, and so say more about the next one.
        """
        self._sides.update(phrase.side for phrase in phrases if phrase.side is not None)
        self._recent.extend(phrase.reading for phrase in phrases)
        self._pauses += sum(phrase.pause >= _CLEAR_PAUSE for phrase in phrases)
        plain, parts, starts = self._plain_changes(phrases), list(phrases), list(range(1, len(phrases)))
        while starts:
            heard = self._odds(parts, [0, *starts, len(phrases)])
            odds = [np.inf if at in plain else each for at, each in zip(starts, heard, strict=True)]
            if min(odds) > 0:
                break
            index = odds.index(min(odds))
            reading = Reading.pooled([parts[index].reading, parts.pop(index + 1).reading])
            parts[index] = replace(parts[index], reading=reading, mood=self._scorer.mood(reading))
            del starts[index]
        return [at in starts for at in range(1, len(phrases))]

    def _plain_changes(self, phrases: Sequence[Phrase]) -> set[int]:
        edges = [0, *(at for at, phrase in enumerate(phrases) if at and phrase.pause >= _CLEAR_PAUSE), len(phrases)]
        clauses = [Reading.pooled([phrase.reading for phrase in phrases[a:b]]) for a, b in pairwise(edges)]
        plain = {at for at, pair in zip(edges[1:], pairwise(clauses), strict=False) if self._plainly_differ(*pair)}
        return plain | {at for at, pair in enumerate(pairwise(phrases), 1) if _elsewhere(*pair)}

    def _plainly_differ(self, first: Reading, second: Reading) -> bool:
        """Whether two clauses, with a clear pause between them, have another voice or mood beyond doubt."""
        if min(first.seconds, second.seconds) < _SENTENCE_S:
            return False
        one, other = first.identity, second.identity
        if one is not None and other is not None and 1 - one @ other >= 2 * (1 - self._identity.change):
            return True
        before, after = self._scorer.mood(first), self._scorer.mood(second)
        close = before.arousal is not None and abs(before.arousal - (after.arousal or 0)) < _PLAIN_AROUSAL
        return _moved(before, after) >= _PLAIN and not close

    def _odds(self, parts: Sequence[Phrase], edges: Sequence[int]) -> Iterator[float]:
        """Yield the log odds of a change before each part but the first."""
        for (first, second), apart, opposed in zip(pairwise(parts), *self._voices(parts, edges), strict=True):
            seconds = min(first.reading.seconds, second.reading.seconds, _ENOUGH_S)
            cues = Cues(
                apart * seconds,
                opposed * seconds * self._talk(),
                min(second.pause, _LONG_PAUSE),
                _moved(first.mood, second.mood) * seconds,
                self._talk() ** 2,
            )
            # Where each person has a channel, the channel would show that another one spoke.
            one_side = len(self._sides) > 1 and first.side is not None and first.side == second.side
            yield -np.inf if one_side else sum(weight * cue for weight, cue in zip(_WEIGHTS, cues, strict=True)) + _BIAS

    def _voices(self, parts: Sequence[Phrase], edges: Sequence[int]) -> tuple[list[float], list[float]]:
        """Return how apart and how opposed each two neighbours are. `edges` count the phrases that the parts hold."""
        if parts[0].reading.identity is None or len(self._recent) < _FEWEST_REMEMBERED:
            return [_USUALLY_APART] * (len(parts) - 1), [0.0] * (len(parts) - 1)
        recent = np.array([reading.identity for reading in self._recent])
        seconds = np.minimum([reading.seconds for reading in self._recent], 2)
        mean = seconds @ recent / seconds.sum()
        recent = (recent - mean) * np.sqrt(seconds)[:, None]
        likenesses = (np.array([part.reading.identity for part in parts]) - mean) @ recent.T
        spreads = (recent * recent).sum(axis=1) + 1e-6
        apart = np.linalg.norm(np.diff(likenesses, axis=0), axis=1) / spreads.sum() ** 0.5
        # A part is bound to resemble its own phrases, so only the others can show whose it is.
        places, bounds = np.arange(edges[-1] - len(recent), edges[-1]), np.array(edges)[:, None]
        others = (places < bounds[:-2]) | (places >= bounds[2:])
        shared = (likenesses[:-1] * likenesses[1:] * others).sum(axis=1) / (others @ spreads + 1e-6)
        return apart.tolist(), np.where(others.sum(axis=1) >= _FEWEST_REMEMBERED - 2, -shared, 0).tolist()


def _elsewhere(first: Phrase, second: Phrase) -> bool:
    """Whether one is on another side of the call, or is a voice in the background."""
    if first.side is not None and second.side is not None and first.side != second.side:
        return True
    quieter = min(first, second, key=lambda phrase: phrase.level_db)
    return abs(first.level_db - second.level_db) >= _BACKGROUND_DB and quieter.reading.seconds >= _SENTENCE_S


def _moved(first: Mood, second: Mood) -> float:
    return sum(abs(score - second.scores[label]) for label, score in first.scores.items()) / 2
