"""A head on a base: one linear map to judge speech alone, and one to judge it against its speaker's usual voice."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import onnx
from numpy.typing import NDArray

from tonemood.arrays import Floats
from tonemood.errors import TonemoodError
from tonemood.metadata import Adaptation
from tonemood.reading import EMBEDDING, IDENTITY, LOGITS, unit
from tonemood_trainer.classifiers.head import Head, Linear, regression
from tonemood_trainer.corpora.clip import Clip
from tonemood_trainer.corpora.labels import matching
from tonemood_trainer.dataset.extractors import STATES, Embedding
from tonemood_trainer.dataset.histories import changes_from_usual
from tonemood_trainer.export import graphs
from tonemood_trainer.export.writing import INPUT

_WARM_COST = 0.35  # Of the head's own. A change has two sources of noise, the utterance and the usual voice.
_FEWEST_CHANGES = 3


@dataclass(frozen=True)
class HeadMember:
    """Both maps take all the base's outputs, end to end. `warm` takes them less those of the usual voice.

    The SDK keeps the usual voice as a mean of embeddings. So that it can, the warm logits end the embedding.
    """

    extractor: Embedding
    head: Head
    labels: tuple[str, ...]
    cold: Linear
    warm: Linear | None = None

    quantise = False

    @classmethod
    def fit(
        cls, base: Embedding, head: Head, labels: Sequence[str], vectors: Floats, targets: NDArray[np.int64]
    ) -> "HeadMember":
        opinion = _opinion(base, labels, vectors.shape[1], adapted=False)
        if head.learn:
            return cls(base, head, tuple(labels), _learnt(base, vectors, targets, head.cost, head.prior * opinion))
        if not base.metadata or len(found := base_labels(base, labels)) < len(labels):
            raise TonemoodError("With learn = false, every label must be one of the base's. Leave that option out.")
        bias = np.broadcast_to(base.metadata.calibration.bias or 0.0, len(base.metadata.labels))
        return cls(base, head, tuple(labels), Linear(np.zeros(len(opinion)), opinion, bias[list(found.values())]))

    def adapting(self, vectors: Floats, clips: Sequence[Clip], neutral: str) -> "HeadMember":
        """Return it with a warm map, learnt from one vector for each clip."""
        targets = np.array([self.labels.index(clip.label) for clip in clips])
        changes, rows = changes_from_usual(vectors, clips, neutral)
        if np.bincount(targets[rows], minlength=len(self.labels)).min() < _FEWEST_CHANGES:
            # Without enough to learn from, each speaker's usual voice is moved to where the average one is.
            usual = vectors[targets == self.labels.index(neutral)].mean(axis=0)
            return replace(self, warm=replace(self.cold, centre=self.cold.centre - usual))
        opinion = self.head.prior * _opinion(self.extractor, self.labels, vectors.shape[1], adapted=True)
        return replace(self, warm=_learnt(self.extractor, changes, targets[rows], _WARM_COST * self.head.cost, opinion))

    def logits(self, vectors: Sequence[Floats]) -> Floats:
        return self.cold(vectors)

    def voice(self, vector: Floats) -> tuple[Floats, Floats | None]:
        """Return the embedding and the identity that its graph gives."""
        embedding = vector[self.extractor.part(EMBEDDING)]
        if self.warm:
            embedding = np.concatenate([embedding, self._warm_values(self.warm)(vector)])
        return embedding, unit(vector[self.extractor.part(IDENTITY)]) if IDENTITY in self.extractor.outputs else None

    def adaptation(self, temperature: float, offsets: Floats) -> Adaptation | None:
        if not self.warm:
            return None
        origin, count = np.zeros(len(self.warm.weights)), len(self.labels)
        size = len(self.voice(origin)[0])
        weights = np.eye(count, size, size - count) / temperature
        bias = (self.warm(origin) + offsets) / temperature
        space = hashlib.sha256(self.extractor.content.encode() + self.warm.weights.tobytes()).hexdigest()[:16]
        return Adaptation(space, tuple(map(tuple, weights.tolist())), tuple(bias.tolist()))

    def _warm_values(self, warm: Linear) -> Linear:
        """Any constant cancels against the usual voice. This one keeps the values small."""
        return Linear(self.cold.centre, warm.weights, np.zeros(len(self.labels)))

    def graph(self, *, int8: bool) -> onnx.ModelProto:
        """`states` lets a later head stand on this model as it would on its base."""
        names = {name: f"base_{name}" for name in self.extractor.outputs}
        parts = [
            graphs.renamed(onnx.load(self.extractor.path), "base/", {INPUT: INPUT, **names}),
            graphs.concatenation(list(names.values()), "vector"),
            graphs.renamed(self.cold.graph(), "head/", {INPUT: "vector", LOGITS: LOGITS}),
        ]
        made = {EMBEDDING: [names[EMBEDDING]], STATES: [names[self.extractor.widest]]}
        if IDENTITY in names:
            made[IDENTITY] = [names[IDENTITY]]
        if self.warm:
            warm = self._warm_values(self.warm).graph()
            parts.append(graphs.renamed(warm, "warm/", {INPUT: "vector", LOGITS: "warm_logits"}))
            made[EMBEDDING].append("warm_logits")
        parts += [graphs.concatenation(sources, name) for name, sources in made.items()]
        return graphs.joined(parts, [LOGITS, *made])


def base_labels(base: Embedding, labels: Sequence[str]) -> dict[int, int]:
    """Map the index of each label that the base has too, perhaps under another name, to its index there."""
    known = base.metadata.labels if base.metadata else ()
    found = matching(labels, known)
    return {labels.index(name): known.index(own) for name, own in found.items() if [*found.values()].count(own) == 1}


def _opinion(base: Embedding, labels: Sequence[str], width: int, *, adapted: bool) -> Floats:
    """Return the (width, labels) weights that give the base's own calibrated logits, and 0 for labels it lacks."""
    weights = np.zeros((width, len(labels)))
    if metadata := base.metadata:
        if adapted and metadata.adaptation:
            part, own = base.part(EMBEDDING), np.array(metadata.adaptation.weights).T
        else:
            part, own = base.part(LOGITS), np.eye(len(metadata.labels)) / metadata.calibration.temperature
        for label, known in base_labels(base, labels).items():
            weights[part, label] = own[:, known] - own.mean(axis=1)
    return weights


def _learnt(base: Embedding, vectors: Floats, targets: NDArray[np.int64], cost: float, opinion: Floats) -> Linear:
    """The base's opinion is centred on these clips, which takes out its habits with this language and microphone."""
    states = base.part(base.widest)
    own, centre, weights = regression(vectors[:, states], targets, cost), vectors.mean(axis=0), opinion.copy()
    weights[states] += own.weights
    evenly = np.mean([vectors[targets == label].mean(axis=0) for label in np.unique(targets)], axis=0)
    return Linear(centre, weights, own(centre[states]) + (centre - evenly) @ opinion)
