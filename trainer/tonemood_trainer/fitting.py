"""Fits a recipe to speech. Training and cross-validation both go through `fit`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from scipy.special import softmax

from tonemood.arrays import Floats
from tonemood.errors import TonemoodError
from tonemood.features import FrontEnd
from tonemood.features.sound import Sound
from tonemood.metadata import Metadata
from tonemood_trainer import estimators, graphs
from tonemood_trainer.augment.surroundings import Surroundings
from tonemood_trainer.classifiers.ensemble import Ensemble
from tonemood_trainer.examples import make_bank
from tonemood_trainer.export import INPUT, export, quantised
from tonemood_trainer.extractors import EMBEDDING, Embedding, Extractor, fitted_front_end
from tonemood_trainer.provenance import base_of, provenance
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.speech import Speech
from tonemood_trainer.windows import Windows

_PROBES = 12


@dataclass(frozen=True)
class _Member:
    """One classifier. `logits` turns what the extractor made of some windows into (windows, labels)."""

    extractor: Extractor
    logits: Callable[[Sequence[Floats]], Floats]
    convert: Callable[[], onnx.ModelProto]
    quantise: bool = False

    @property
    def front_end(self) -> FrontEnd:
        return self.extractor.front_end if isinstance(self.extractor, Embedding) else self.extractor

    def graph(self, *, int8: bool) -> onnx.ModelProto:
        graph = quantised(self.convert()) if int8 and self.quantise else self.convert()
        if not isinstance(self.extractor, Embedding):
            return graph
        base = graphs.renamed(onnx.load(self.extractor.path), "base/", {INPUT: INPUT, EMBEDDING: EMBEDDING})
        head = graphs.renamed(graph, "head/", {INPUT: EMBEDDING, "logits": "logits"})
        return graphs.joined([base, head], ["logits", EMBEDDING])


@dataclass(frozen=True)
class Fitted:
    """A model in memory, uncalibrated. A lone classifier is its only member, and has no `ensemble`."""

    recipe: Recipe
    labels: tuple[str, ...]
    trained_on: dict[str, Any]
    members: tuple[_Member, ...]
    ensemble: Ensemble | None = None

    def probabilities(self, speech: Sequence[Speech]) -> Floats:
        """Return (clips, labels), from features in the cache."""
        windows = Windows(_as_heard(speech, self.recipe), self.recipe.window_s)
        logits = self._combined([member.logits(windows.features(member.extractor)) for member in self.members])
        return softmax(windows.pooled(logits), axis=1)

    def export(self, path: Path, speech: Sequence[Speech], name: str | None = None) -> None:
        """Write the model, having checked it on some of `speech`. A refused one is left at `path`."""
        inputs = {self._input(member): member.front_end for member in self.members}
        classifier, window_s = self.recipe.learner.classifier, self.recipe.window_s
        metadata = Metadata(name or path.stem, classifier, self.labels, inputs, window_s, trained_on=self.trained_on)
        export(self, metadata, [item.utterances()[0] for item in speech[:: -(-len(speech) // _PROBES)]], path)

    @property
    def quantise(self) -> bool:
        return any(member.quantise for member in self.members)

    def source(self, window: Sound) -> Floats:
        return self._combined([member.logits([member.extractor(window)]) for member in self.members])[0]

    def graph(self, *, int8: bool) -> onnx.ModelProto:
        parts = [(self._input(member), member.graph(int8=int8)) for member in self.members]
        return self.ensemble.graph(parts) if self.ensemble else parts[0][1]

    def _combined(self, logits: Sequence[Floats]) -> Floats:
        return self.ensemble.logits(logits) if self.ensemble else logits[0]

    def _input(self, member: _Member) -> str:
        """Members with the same front end share an input, so that the SDK computes it once."""
        number = [other.front_end for other in self.members].index(member.front_end)
        return f"{INPUT}_{number}" if number else INPUT


def fit(
    speech: Sequence[Speech],
    labels: Sequence[str],
    recipe: Recipe,
    *,
    work: Path,
    surroundings: Surroundings | None = None,
) -> Fitted:
    """Learn from all of `speech` and from nothing else: bases, scaling and augmentation included.

    `work` gets the banks of examples and the checkpoints, from which a later call resumes.
    """
    counts = Counter(item.clip.label for item in speech)
    if missing := [label for label in labels if not counts[label]]:
        raise TonemoodError(f"No clip to learn from is {' or '.join(missing)}. Add some, or leave the label out.")
    parts = recipe.members or (recipe,)
    bases = [base_of(part) for part in parts]
    recipe = replace(recipe, window_s=min([recipe.window_s, *(base.window_s for base in bases if base)]))
    ensemble = recipe.learner.build(len(parts), len(labels)) if recipe.members else None
    speech = _as_heard(speech, recipe)
    members = tuple(
        _fit_member(
            speech,
            labels,
            replace(part, window_s=recipe.window_s),
            base or fitted_front_end(part.front_end, speech),
            surroundings or Surroundings(),
            work,
        )
        for part, base in zip(parts, bases, strict=True)
    )
    return Fitted(recipe, tuple(labels), provenance(speech, recipe, bases), members, ensemble)


def _as_heard(speech: Sequence[Speech], recipe: Recipe) -> Sequence[Speech]:
    return [item.whole() for item in speech] if recipe.whole_clips else speech


def _fit_member(
    speech: Sequence[Speech],
    labels: Sequence[str],
    recipe: Recipe,
    extractor: Extractor,
    surroundings: Surroundings,
    work: Path,
) -> _Member:
    if recipe.learner.schedule:
        from tonemood_trainer.networks import training

        banks = [make_bank(speech, labels, stage, surroundings, work, extractor) for stage in recipe.stages]
        network = training.train(banks, len(labels), recipe)
        return _Member(
            extractor,
            lambda windows: np.array([network.source(features) for features in windows]),
            lambda: network.graph,
            network.quantise,
        )
    if recipe.augmentation:
        bank = make_bank(speech, labels, recipe, surroundings, work, extractor)
        examples = [
            bank[index].astype(np.float32) if extractor.series else bank[index][0] for index in range(len(bank))
        ]
        targets = bank.targets
    else:
        windows = Windows(speech, recipe.window_s)
        examples = windows.features(extractor)
        targets = np.array([labels.index(item.clip.label) for item in speech])[windows.owners]
    if len(set(targets)) < len(labels):
        raise TonemoodError(f"{len(targets)} examples are too few to draw each of the labels. Raise --examples.")
    estimator = estimators.train(examples, targets, len(labels), recipe.learner, recipe.seed)
    return _Member(extractor, estimator.logits, estimator.graph)
