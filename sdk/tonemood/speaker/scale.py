"""A model's calibration as arithmetic: from a reading, alone or beside a usual voice, to a mood."""

import math

import numpy as np

from tonemood.arrays import Floats
from tonemood.metadata import Metadata, sharpness
from tonemood.mood import NEUTRAL, Mood
from tonemood.reading import Reading
from tonemood.speaker.voice import Voice

_WARINESS = 0.9


class Scale:
    """Its logits are calibrated: their softmax is the scores of an utterance of full length."""

    def __init__(self, metadata: Metadata) -> None:
        self.metadata = metadata
        calibration, adaptation = metadata.calibration, metadata.adaptation
        names = [label.lower() for label in metadata.labels]
        self._neutral = names.index(NEUTRAL) if NEUTRAL in names else None
        self._angry = names.index("angry") if "angry" in names else None
        self.has_usual_voice = bool(adaptation or calibration.neutral_logits)
        self._bias = np.array(calibration.bias or 0.0)
        self._neutral_logits = np.array(calibration.neutral_logits)
        self._head = adaptation and (np.array(adaptation.weights), np.array(adaptation.bias))

    def alone(self, logits: Floats) -> Floats:
        return logits / self.metadata.calibration.temperature + self._bias

    def against(self, reading: Reading, voice: Voice, trust: float) -> Floats:
        """Judge by the change from a usual voice: with the model's head for that, or else by shifting its logits.

        The head heeds the change as far as it is not chance, as it may be where little of either was heard.
        A voice that always varies much must change more to leave neutral.
        """
        calibration = self.metadata.calibration
        if self._head and (change := self.change(reading, voice)) is not None:
            return trust * change + voice.spread**_WARINESS * self._head[1]
        return self.alone(reading.logits + trust * calibration.profile_weight * (self._neutral_logits - voice.logits))

    def change(self, reading: Reading, voice: Voice) -> Floats | None:
        """Return what the head for a usual voice makes of the difference, or None if there is no such head."""
        if not self._head or reading.embedding is None or voice.embedding is None:
            return None
        heeded = sharpness(reading.seconds, self.metadata.calibration.short_s) ** 0.5
        return heeded * self._head[0].dot(reading.embedding - voice.embedding)

    def distance(self, reading: Reading, voice: Voice) -> float | None:
        """Return the size of the `change`, in units of the model's `spread`, if it has one."""
        adaptation = self.metadata.adaptation
        if not (adaptation and adaptation.spread) or (change := self.change(reading, voice)) is None:
            return None
        values = change.tolist()
        return math.dist(values, [sum(values) / len(values)] * len(values)) / len(values) ** 0.5 / adaptation.spread

    def calmness(self, alone: Floats) -> float:
        """Return an utterance's weight in a voice that is not yet known. Only anger is plain to hear in a stranger."""
        return 1.0 if self._angry is None else min(max((0.6 - _scores(alone, 1.0)[self._angry]) / 0.4, 0), 1) ** 2

    def neutral_lead(self, logits: Floats) -> float:
        """Return by how much neutral's logit exceeds the next. Without that label, nothing is unusual."""
        values = logits.tolist()
        return math.inf if self._neutral is None else values.pop(self._neutral) - max(values)

    def sameness(self, likeness: float) -> float:
        """From a cosine between identities to how sure it is, from 0 to 1, that they are one voice."""
        identity = self.metadata.identity
        return min(max((likeness - identity.other) / (identity.same - identity.other), 0.0), 1.0)

    def oneness(self, voice: Voice) -> float:
        """Return how sure it is, from 0 to 1, that a voice is one person and not several on one microphone."""
        identity, coherence = self.metadata.identity, voice.coherence()
        if coherence is None or coherence >= identity.change:
            return 1.0
        least = (identity.same + identity.change) / 2
        return (coherence - least) / (identity.change - least) if coherence > least else 0.0

    def mood(self, logits: Floats, reading: Reading, speaker: str | None = None) -> Mood:
        """Little speech, or speech unlike any that the model knows, evens the scores out and leaves their order."""
        calibration = self.metadata.calibration
        factor = reading.typicality * sharpness(reading.seconds, calibration.short_s)
        scores = dict(zip(self.metadata.labels, _scores(logits, max(factor, 1e-3)), strict=True))
        return Mood.from_scores(scores, threshold=calibration.threshold, speaker=speaker, reading=reading)


def _scores(logits: Floats, factor: float) -> list[float]:
    """The softmax of one row, which plain Python gives sooner than NumPy does."""
    values = logits.tolist()
    top = max(values)
    odds = [math.exp(factor * (value - top)) for value in values]
    total = sum(odds)
    return [each / total for each in odds]


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
