"""One usual voice: how a person sounds through one microphone when nothing is the matter."""

from dataclasses import dataclass

from tonemood.arrays import Floats
from tonemood.reading import Reading

MEMORY = 40.0
"""A voice is a plain mean until its utterances weigh this much. From then on the oldest fade."""
MOST_SPREAD = 4.0
_SPREAD_PRIOR = 3.0  # The weight with which a new voice is taken to vary as most do.


@dataclass(slots=True, eq=False)
class Voice:
    """Running means of readings. Its arrays are replaced and never changed, so a shallow copy is a snapshot.

    Attributes:
        heard: the utterances that were taken for this voice.
        weight: the sum of their weights. One that sounds emotional counts for little.
        identity: shorter than 1 by as much as they differ, so a crowd's resembles nobody.
        unrest: how emotional the last few utterances seemed, from 0 to 1.
        spread: how much its usual utterances vary in tone, beside an ordinary speaker's.
    """

    heard: int
    weight: float
    logits: Floats
    embedding: Floats | None
    identity: Floats | None
    unrest: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, reading: Reading) -> "Voice":
        """Return a voice that has yet to hear the reading."""
        return cls(0, 0.0, reading.logits, reading.embedding, reading.identity)

    def likeness(self, reading: Reading) -> float:
        """Return the mean cosine between the reading's identity and those heard; 1 where the model gives none."""
        return 1.0 if self.identity is None or reading.identity is None else float(self.identity.dot(reading.identity))

    def coherence(self) -> float | None:
        """Return the mean cosine between two of its own utterances, if it has heard two."""
        if self.identity is None or self.heard < 2:
            return None
        count = min(self.heard, MEMORY)
        return (count * float(self.identity @ self.identity) - 1) / (count - 1)

    def hear(self, reading: Reading, presence: float) -> None:
        """Count an utterance, and move the identity by up to its full share."""
        self.heard += 1
        self.identity = _towards(self.identity, reading.identity, presence / min(self.heard, MEMORY))

    def vary(self, distance: float, weight: float) -> None:
        """Note how far from the usual sound an utterance lies, before it is weighed."""
        seen = min(distance * (self.weight / (self.weight + 1)) ** 0.5, MOST_SPREAD)  # The mean itself is a little off.
        self.spread += weight / (self.weight + weight + _SPREAD_PRIOR) * (seen - self.spread)

    def weigh(self, reading: Reading, change: float) -> None:
        """Add to an utterance's weight in the usual sound. A negative change takes it out again."""
        total = self.weight + change
        if total > 1e-3:
            self.logits = self.logits + change / total * (reading.logits - self.logits)
            self.embedding = _towards(self.embedding, reading.embedding, change / total)
        self.weight = min(total, MEMORY) if total > 1e-3 else 0.0


def _towards(mean: Floats | None, value: Floats | None, share: float) -> Floats | None:
    return mean if mean is None or value is None else mean + share * (value - mean)
