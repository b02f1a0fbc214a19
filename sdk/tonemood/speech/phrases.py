"""Finds the places within a segment at which another voice may begin. No model is needed for that."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tonemood.arrays import Floats
from tonemood.speech import STEP_FRAMES
from tonemood.speech.segment import Segment, Span, runs
from tonemood.speech.segmenter import PRE_ROLL_STEPS

# Lengths in steps of 40 ms, and levels as ratios of power.
_SHORTEST_PHRASE = 10
_SHORTEST_BACKGROUND = 30
_SHORTEST_SENTENCE = 20
_LONGEST_PHRASE = 52
_NEAR_PAUSE = 12
_NEAR_PEAK, _NEAR_EDGE = 10**-0.9, 10**-1.5
_ONE_SIDED = 10.0
_HELD = 0.3  # The share of its power that a side must have to itself. The rest may be talked over.


def by_distance(segment: Segment) -> list[tuple[Segment, float]]:
    """Cut where a near voice begins or ends amid far quieter speech. Return each part with its mean power."""
    power = segment.power()
    spans = _between(_distance_gaps(segment, power), len(power))
    return [(segment.part(first, end), float(power[first:end].sum()) / (end - first)) for first, end in spans]


def phrases(segment: Segment, channels: Floats | None, *, exchange: bool) -> list[Span]:
    """Cut at changes of side, pauses and changes of distance. `channels` is (steps, channels) power.

    In an `exchange` people say single words and interrupt each other. Phrases may then be shorter, and long ones
    are also cut where their spectrum changes most.
    """
    pauses = sorted(segment.pauses, key=lambda pause: pause[0] - pause[1])
    gaps: list[Span] = []
    for candidates, shortest in (
        (_side_gaps(segment, channels), _SHORTEST_PHRASE),
        (pauses, _SHORTEST_PHRASE if exchange else _SHORTEST_SENTENCE),
        (_distance_gaps(segment, segment.power()), _SHORTEST_PHRASE),
    ):
        for first, end in candidates:
            others = [(0, PRE_ROLL_STEPS), *gaps, (segment.steps, segment.steps)]
            if all(first - stop >= shortest or start - end >= shortest for start, stop in others):
                gaps.append((first, end))
    spans = _between(sorted(gaps), segment.steps)
    return [part for span in spans for part in _divided(segment, *span)] if exchange else spans


def side(channels: Floats | None, first: int = 0, end: int | None = None) -> int | None:
    """Return the channel that alone holds those steps of (steps, channels) power, if one does."""
    if channels is None:
        return None
    power = channels[first:end]
    alone = _one_sided(power) @ power
    loudest = int(alone.argmax())
    return loudest if alone[loudest] > _HELD * power[:, loudest].sum() else None


def _one_sided(channels: Floats) -> NDArray[np.bool_]:
    ranked = np.sort(channels, axis=1)
    return ranked[:, -1] > _ONE_SIDED * ranked[:, -2]


def _between(gaps: Sequence[Span], steps: int) -> list[Span]:
    starts = [0, *(max(end - PRE_ROLL_STEPS, first) for first, end in gaps)]
    return list(zip(starts, [*(first for first, _ in gaps), steps], strict=True))


def _divided(segment: Segment, first: int, end: int) -> list[Span]:
    if end - first <= _LONGEST_PHRASE:
        return [(first, end)]
    mel = segment.sound.mel[first * STEP_FRAMES : end * STEP_FRAMES].reshape(end - first, STEP_FRAMES, -1).sum(axis=1)
    power = mel.sum(axis=1, keepdims=True) + 1e-30
    weights = (power / power.max()) ** 0.25  # Faint steps say little about the voice.
    sums = np.cumsum(np.hstack([np.sqrt(mel / power) * weights, weights]), axis=0)
    left = sums[_SHORTEST_SENTENCE - 1 : -_SHORTEST_SENTENCE]
    right = sums[-1] - left
    distance = ((left[:, :-1] / left[:, -1:] - right[:, :-1] / right[:, -1:]) ** 2).sum(axis=1)
    cut = first + _SHORTEST_SENTENCE + int((distance * (left[:, -1] * right[:, -1]) ** 2).argmax())
    return [*_divided(segment, first, cut), *_divided(segment, cut, end)]


def _distance_gaps(segment: Segment, power: Floats) -> list[Span]:
    steps = len(power)
    if steps < _SHORTEST_BACKGROUND + _SHORTEST_PHRASE:
        return []
    level = power.copy()
    level[1:] += power[:-1]
    level[:-1] += power[1:]
    peak = float(level.max())
    loud = runs(level > _NEAR_EDGE * peak, _NEAR_PAUSE)
    near = [(first, end) for first, end in loud if len(loud) == 1 or level[first:end].max() > _NEAR_PEAK * peak]
    gaps = []
    for (_, first), (end, _) in pairwise([(0, 0), *near, (steps, steps)]):
        if end - first >= _SHORTEST_BACKGROUND and segment.voiced()[first:end].sum() >= _SHORTEST_BACKGROUND:
            gaps += [(first + 3, first + 3)] * (first > 0) + [(end - 2, end - 2)] * (end < steps)
    return gaps


def _side_gaps(segment: Segment, channels: Floats | None) -> Iterator[Span]:
    if channels is None:
        return
    loudest = channels.max(axis=1)
    sides = np.where(segment.voiced() & _one_sided(channels), channels.argmax(axis=1), -1)
    clear = np.flatnonzero(sides >= 0)
    # A short and faint stretch is the last of an echo, or the noisier line in a pause.
    held = [
        steps
        for steps in np.split(clear, np.flatnonzero(np.diff(sides[clear])) + 1)
        if len(steps) >= _SHORTEST_PHRASE or (len(steps) >= 4 and loudest[steps].max() > 0.015 * loudest.max())
    ]
    for before, after in pairwise(held):
        if sides[before[0]] != sides[after[0]]:
            first, end = int(before[-1]) + 1, int(after[0])
            near = [pause for pause in segment.pauses if pause[1] >= first - 4 and pause[0] <= end + 4]
            yield max(near, key=lambda pause: pause[1] - pause[0], default=((first + end) // 2,) * 2)
