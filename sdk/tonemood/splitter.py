"""Divides a segment where the voice changes, or where the mood plainly does."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from tonemood.arrays import Floats
from tonemood.changes import Changes, Phrase
from tonemood.reading import Reading
from tonemood.scorer import Scorer
from tonemood.speech.levels import ChannelLevels
from tonemood.speech.phrases import phrases, side
from tonemood.speech.segment import Segment, Span, decibels

_SENTENCE_S = 5.0  # A longer segment may well hold an exchange.


@dataclass(frozen=True, slots=True)
class Said:
    """An utterance that is read but not yet judged. `side` is the one channel that holds it, if there is one."""

    start: float
    end: float
    reading: Reading
    side: int | None = None
    final: bool = True


class Splitter:
    """Reads each phrase of a segment, and joins those that one person said in one mood.

    `levels` are those of the channels that were mixed into the segments.
    """

    def __init__(self, scorer: Scorer, levels: ChannelLevels | None) -> None:
        self._scorer, self._model = scorer, scorer.model
        self._levels = levels
        self._changes = Changes(scorer)

    def split(self, segment: Segment) -> list[Said]:
        if not segment.final:
            return [Said(segment.start, segment.end, self._model.read(segment.sound), final=False)]
        channels = self._levels.steps(segment.start, segment.steps) if self._levels else None
        exchange = self._changes.begin(segment.start, segment.end) or segment.end - segment.start > _SENTENCE_S
        spans = phrases(segment, channels, exchange=exchange)
        if len(spans) == 1:
            self._changes.hear(reading := self._model.read(segment.sound))
            return [Said(segment.start, segment.end, reading, side(channels))]
        found = list(self._read(segment, spans, channels))
        cuts = [index for index, change in enumerate(self._changes.between(found), 1) if change]
        said = []
        for first, end in pairwise([0, *cuts, len(found)]):
            steps = spans[first][0], spans[end - 1][1]
            part, reading = segment.part(*steps), Reading.pooled([phrase.reading for phrase in found[first:end]])
            if end - first > 1 and part.end - part.start <= self._model.metadata.window_s:
                reading = self._model.read(part.sound)  # In one piece, it gets the mood that `classify` gives.
            said.append(Said(part.start, part.end, reading, side(channels, *steps)))
        return said

    def _read(self, segment: Segment, spans: list[Span], channels: Floats | None) -> Iterator[Phrase]:
        power, pauses = segment.power(), {first: end - first for first, end in segment.pauses}
        for (_, before), (first, end) in pairwise([(0, 0), *spans]):
            reading, level_db = self._model.read(segment.part(first, end).sound), decibels(power[first:end].mean())
            where = side(channels, first, end)
            yield Phrase(pauses.get(before, 0), float(level_db), where, reading, self._scorer.mood(reading))
