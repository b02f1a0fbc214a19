"""Cuts a stream of samples into utterances. Files, microphones and turns all pass through here."""

from dataclasses import dataclass, field

import numpy as np

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.errors import check_range
from tonemood.speech import STEP, STEP_S
from tonemood.speech.check import HOLD_STEPS, SpeechCheck
from tonemood.speech.proposer import Proposer
from tonemood.speech.segment import Segment, Span, step_power

__all__ = ["FILE_SILENCE_MS", "LIVE_SILENCE_MS", "SENSITIVITY", "Segment", "Segmenter"]

SENSITIVITY = 0.5
LIVE_SILENCE_MS = 320
FILE_SILENCE_MS = 700
LONGEST_S = 15
PATIENCE_S = 10
"""Nobody waits for audio that is all there already, so it is judged in long stretches, which costs least."""

# Lengths in steps of 40 ms.
_LOOK_BACK = 8  # A proposal has the check hear this much of what came before it,
_LOOK_AHEAD = 12  # and this much after.
PRE_ROLL_STEPS = 3
SHORTEST_STEPS = 5  # Steps of sure speech that make an utterance.
_LONGEST = round(LONGEST_S / STEP_S)
_SHORTEST_REMAINDER = 25
_LAST_WORD = 5  # Steps of silence after the last sample, in which the check makes up its mind about a short word.
_INTERIM_EVERY = 12
_INTERIM_SPAN = 75
_PAUSE = 2  # Steps without speech, after the hangover, that make a pause.

# Odds of speech at the default sensitivity, which its extremes multiply and divide by _ODDS_RANGE.
_VOICED_ODDS = 1.5
_SURE_ODDS = 16.0
_ODDS_RANGE = 8.0


@dataclass(slots=True)
class _Run:
    """Steps that may become an utterance."""

    start: int
    end: int
    next_interim: int
    sure_steps: int = 0
    pauses: list[Span] = field(default_factory=list)


class Segmenter:
    """Decides about every 40 ms from the first sample on, so chunk sizes do not matter.

    The check costs little more for ten steps than for one, so steps wait until one of them could yield a segment.
    With `patience_s` they wait at least that long, for a caller that needs no segment before the end.
    """

    def __init__(
        self,
        *,
        sensitivity: float = SENSITIVITY,
        silence_ms: float = FILE_SILENCE_MS,
        interim: bool = False,
        patience_s: float = 0,
    ) -> None:
        strictness = _ODDS_RANGE ** (1 - 2 * check_range("sensitivity", sensitivity, 0, 1))
        self._voiced = 1 - 1 / (1 + _VOICED_ODDS * strictness)
        self._sure = 1 - 1 / (1 + _SURE_ODDS * strictness)
        self.silence_steps = round(check_range("silence_ms", silence_ms, 100, 10_000) / 1000 / STEP_S) - HOLD_STEPS
        self._interim = interim
        self._patience = round(patience_s / STEP_S)
        self.restart(0.0)

    def restart(self, time_s: float) -> None:
        """Forget all audio. The next sample is at `time_s`."""
        self._offset_s = time_s
        self._proposer = Proposer()
        self._check = SpeechCheck()
        self._run: _Run | None = None
        self._step = self._unjudged = self._alert_until = self._previous_end = 0
        self._due = self._patience
        self._end_s = np.inf

    def feed(self, samples: Floats) -> list[Segment]:
        """Take mono samples at 16 kHz, and return the segments that they complete."""
        self._check.append(samples)
        return self._catch_up() if self._check.length >= self._due * STEP else []

    def pausing(self) -> Segment | None:
        """If the speaker is in a pause, return the segment that will be final unless they go on.

        Not for a segmenter with patience.
        """
        if self._check.length >= self._earliest(_PAUSE) * STEP:
            self._catch_up()  # It yields nothing, or `feed` would have done it.
        run = self._run
        if run and run.sure_steps >= SHORTEST_STEPS and self._step - run.end >= _PAUSE:
            return self._segment(run)
        return None

    def finish(self, samples: Floats) -> list[Segment]:
        """Take the last samples and return the last segments. Only `restart` may follow."""
        self._check.append(samples)
        self._end_s = self._check.length / SAMPLE_RATE
        self._check.append(np.zeros(-self._check.length % STEP + _LAST_WORD * STEP, np.float32))
        segments = self._catch_up()
        if self._run and (last := self._close(self._run)):
            segments.append(last)
        return segments

    def _catch_up(self) -> list[Segment]:
        segments: list[Segment] = []
        step, self._step = self._step, self._check.length // STEP
        while step < self._step:
            if self._run is None and step >= self._alert_until:
                if not self._proposer.proposes(self._check.samples(step, step + 1)):
                    step += 1
                    continue
                self._alert_until = step + _LOOK_AHEAD
                step = max(self._unjudged, step - _LOOK_BACK)
            step = self._unjudged = self._judge(step, segments)
        self._check.forget(self._run.start if self._run else self._step - _LOOK_BACK)
        self._due = max(self._earliest(self.silence_steps), self._step + self._patience)
        return segments

    def _earliest(self, silence: int) -> int:
        """Return the fewest steps from which a new segment could come, if `silence` steps end one."""
        # Where no run is open, take one that begins as soon as may be and is as short as may be.
        start = max(self._unjudged, self._step - _LOOK_BACK)
        run = self._run or _Run(start - PRE_ROLL_STEPS, start + SHORTEST_STEPS, start + _INTERIM_EVERY)
        steps = min(run.end + silence, run.start + _LONGEST)
        return max(min(steps, run.next_interim + 1) if self._interim else steps, self._step + 1)

    def _judge(self, step: int, segments: list[Segment]) -> int:
        """Judge the steps from this one on, a whole stretch of speech or of silence at a time. Return the next."""
        probabilities = self._check.probabilities(step)
        # As bytes, they are searched and counted far quicker than as arrays.
        voiced, sure = (probabilities >= self._voiced).tobytes(), (probabilities >= self._sure).tobytes()
        first, end = step, step + len(voiced)
        while step < end and (self._run or step < self._alert_until):
            at = step - first
            change = voiced.find(1 - voiced[at], at)
            stop, run, segment = end if change < 0 else first + change, self._run, None
            if voiced[at]:
                run = self._run = run or _Run(
                    max(step - PRE_ROLL_STEPS, self._previous_end), step, step + _INTERIM_EVERY
                )
                if run.end < step:
                    run.pauses.append((run.end, step))
                due = min(run.start + _LONGEST, run.next_interim + 1 if self._interim else stop)
                stop = run.end = min(stop, max(due, step + 1))
                run.sure_steps += sure.count(1, at, stop - first)
                segment = self._cut(run) if stop - run.start >= _LONGEST else self._update(run)
            elif run is None:
                stop = min(stop, self._alert_until)
            elif stop >= run.end + self.silence_steps:
                stop, segment = max(run.end + self.silence_steps, step + 1), self._close(run)
            if segment:
                segments.append(segment)
            step = stop
        return step

    def _update(self, run: _Run) -> Segment | None:
        """Return an interim segment, if one is due."""
        if not self._interim or run.end <= run.next_interim or run.sure_steps < SHORTEST_STEPS:
            return None
        run.next_interim = run.end - 1 + _INTERIM_EVERY
        return self._segment(run, final=False)

    def _close(self, run: _Run) -> Segment | None:
        self._run = None
        self._previous_end = run.end
        return self._segment(run) if run.sure_steps >= SHORTEST_STEPS else None

    def _cut(self, run: _Run) -> Segment | None:
        """End a run that has reached the limit in its second half: at the longest pause, or the quietest 120 ms."""
        first, last = run.start + _LONGEST // 2, min(run.end - _SHORTEST_REMAINDER, run.start + _LONGEST)
        power = step_power(self._check.sound(first, last))
        quietest = first + 1 + int(np.convolve(power, np.ones(3), "valid").argmin())
        pauses = [span for span in run.pauses if span[1] >= first and span[0] <= last]
        cut, resumed = max(pauses, key=lambda span: span[1] - span[0], default=(quietest, quietest))
        before, after = [span for span in run.pauses if span[0] < cut], [span for span in run.pauses if span[0] > cut]
        segment = self._close(_Run(run.start, cut, run.next_interim, run.sure_steps, before))
        start = max(resumed - PRE_ROLL_STEPS, cut)
        self._run = _Run(start, run.end, run.next_interim, run.sure_steps if segment else 0, after)
        return segment

    def _segment(self, run: _Run, *, final: bool = True) -> Segment:
        start, end = run.start, run.end
        sound = self._check.sound(start if final else max(start, end - _INTERIM_SPAN), end)
        start_s, end_s = (round(self._offset_s + min(step * STEP_S, self._end_s), 6) for step in (start, end))
        pauses = tuple((first - start, stop - start) for first, stop in run.pauses) if final else ()
        return Segment(start_s, end_s, sound, final, pauses)
