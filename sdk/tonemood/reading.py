"""What a model makes of some speech, before any speaker is taken into account."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tonemood.arrays import Floats

LOGITS, EMBEDDING, IDENTITY, TYPICALITY = OUTPUTS = ("logits", "embedding", "identity", "typicality")
"""The outputs of a graph that the SDK reads. Only the first is required."""


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """A graph's named outputs for one stretch of speech.

    Attributes:
        fingerprint: that of the model.
        seconds: how much speech it heard.
        logits: (labels,), uncalibrated.
        embedding: (size,): the tone of voice, in more detail than the labels give.
        identity: (size,), of unit length: who is speaking, and through what.
        typicality: 1 for speech like that which the model learnt from, down to 0 where it can say nothing.
    """

    fingerprint: str
    seconds: float
    logits: Floats
    embedding: Floats | None = None
    identity: Floats | None = None
    typicality: float = 1.0

    @classmethod
    def pooled(cls, readings: Sequence["Reading"]) -> "Reading":
        """Return the reading of several stretches together, each weighted by its length."""
        first = readings[0]
        if len(readings) == 1:
            return first
        seconds = sum(reading.seconds for reading in readings)
        shares = np.array([reading.seconds for reading in readings]) / seconds

        def mean(output: str) -> Floats:
            return shares @ np.array([getattr(reading, output) for reading in readings])

        return cls(
            first.fingerprint,
            seconds,
            mean(LOGITS),
            None if first.embedding is None else mean(EMBEDDING),
            None if first.identity is None else unit(mean(IDENTITY)),
            float(mean(TYPICALITY)),
        )


def unit(vector: Floats) -> Floats:
    return vector / (float(vector.dot(vector)) ** 0.5 or 1)
