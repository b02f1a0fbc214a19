"""A model in memory: it judges speech from cached features, and writes itself as a file that judges alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from scipy.special import softmax

from tonemood.arrays import Floats
from tonemood.features import FrontEnd
from tonemood.features.sound import Sound
from tonemood.metadata import Adaptation, Calibration, Metadata
from tonemood.reading import TYPICALITY, Reading, unit
from tonemood_trainer.classifiers.ensemble import Ensemble
from tonemood_trainer.dataset.extractors import Embedding, Extractor, Spectrum
from tonemood_trainer.dataset.speech import Speech
from tonemood_trainer.dataset.windows import Windows
from tonemood_trainer.export import graphs
from tonemood_trainer.export.compacting import quantised
from tonemood_trainer.export.writing import INPUT, export
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.training.head_member import HeadMember
from tonemood_trainer.training.typicality import Typicality

_PROBES = 12
_HEAD_PROBES = 4  # A base is dear to run, and the parity check runs the same graph of it on both sides.


@dataclass(frozen=True)
class Member:
    """One classifier. `logits` turns what the extractor made of some windows into (windows, labels)."""

    extractor: Extractor
    logits: Callable[[Sequence[Floats]], Floats]
    convert: Callable[[], onnx.ModelProto]
    quantise: bool = False

    def graph(self, *, int8: bool) -> onnx.ModelProto:
        return quantised(self.convert()) if int8 and self.quantise else self.convert()


@dataclass(frozen=True)
class Fitted:
    """A lone classifier is its only member, and has no `ensemble`. The fields after that are settled later."""

    recipe: Recipe
    labels: tuple[str, ...]
    trained_on: dict[str, Any]
    members: tuple[Member | HeadMember, ...]
    ensemble: Ensemble | None = None
    typicality: Typicality | None = None
    calibration: Calibration = field(default_factory=Calibration)
    adaptation: Adaptation | None = None

    @property
    def head(self) -> HeadMember | None:
        """Its one member, if that is a head on a base."""
        return self.members[0] if isinstance(self.members[0], HeadMember) and not self.ensemble else None

    def windows(self, speech: Sequence[Speech]) -> Windows:
        return Windows(as_heard(speech, self.recipe), self.recipe.window_s)

    def logits(self, speech: Sequence[Speech]) -> Floats:
        """Return (clips, labels), uncalibrated."""
        windows = self.windows(speech)
        return windows.pooled(self._combined([each.logits(windows.features(each.extractor)) for each in self.members]))

    def probabilities(self, speech: Sequence[Speech]) -> Floats:
        return softmax(self.logits(speech), axis=1)

    def vectors(self, speech: Sequence[Speech]) -> Floats:
        """Return (clips, values): what a lone head is fed."""
        windows = self.windows(speech)
        return windows.pooled(np.array(windows.features(self.members[0].extractor)))

    def readings(self, speech: Sequence[Speech]) -> list[Reading]:
        """Return what the SDK would read from the exported file, for each clip."""
        windows = self.windows(speech)
        typicality: Floats = np.ones(len(speech))
        if self.typicality:
            typicality = windows.pooled(self.typicality(np.array(windows.features(Spectrum())))[:, None])[:, 0]
        rows = zip(windows.seconds().tolist(), self.logits(speech), typicality.tolist(), strict=True)
        readings = [Reading("", seconds, logits, typicality=typical) for seconds, logits, typical in rows]
        if not (head := self.head):
            return readings
        voices = map(head.voice, self.vectors(speech))
        return [
            replace(reading, embedding=embedding, identity=None if identity is None else unit(identity))
            for reading, (embedding, identity) in zip(readings, voices, strict=True)
        ]

    def metadata(self, name: str) -> Metadata:
        inputs = {self._input(front_end): front_end for front_end in self._front_ends()}
        classifier, window_s = self.recipe.learner.classifier, self.recipe.window_s
        metadata = Metadata(name, classifier, self.labels, inputs, window_s, self.calibration, self.trained_on)
        base = self.head and self.head.extractor.metadata
        return replace(metadata, adaptation=self.adaptation, identity=(base or metadata).identity)

    def export(self, path: Path, speech: Sequence[Speech], name: str | None = None) -> None:
        """Write the model, having checked it on some of `speech`. A refused one is left at `path`."""
        on_a_base = any(isinstance(member.extractor, Embedding) for member in self.members)
        count = _HEAD_PROBES if on_a_base and not self.quantise else _PROBES
        probes = [item.utterances()[0] for item in speech[:: -(-len(speech) // count)]]
        export(self, self.metadata(name or path.stem), probes, path)

    @property
    def quantise(self) -> bool:
        return any(member.quantise for member in self.members)

    def source(self, window: Sound) -> Floats:
        return self._combined([member.logits([member.extractor(window)]) for member in self.members])[0]

    def heard(self, sound: Sound) -> Floats:
        """Return the logits of a sound that is not in the cache."""
        return np.mean([self.source(window) for window in sound.windows(self.recipe.window_s)], axis=0)

    def graph(self, *, int8: bool) -> onnx.ModelProto:
        parts = [(self._input(_front_end(member.extractor)), member.graph(int8=int8)) for member in self.members]
        graph = self.ensemble.graph(parts) if self.ensemble else parts[0][1]
        if not self.typicality:
            return graph
        ends = {INPUT: self._input(Spectrum.front_end), TYPICALITY: TYPICALITY}
        check = graphs.renamed(self.typicality.graph(), "typicality/", ends)
        return graphs.joined([graph, check], [*(output.name for output in graph.graph.output), TYPICALITY])

    def _combined(self, logits: Sequence[Floats]) -> Floats:
        return self.ensemble.logits(logits) if self.ensemble else logits[0]

    def _front_ends(self) -> list[FrontEnd]:
        return [_front_end(member.extractor) for member in self.members] + [Spectrum.front_end] * bool(self.typicality)

    def _input(self, front_end: FrontEnd) -> str:
        """Parts with the same front end share an input, so that the SDK computes it once."""
        number = self._front_ends().index(front_end)
        return f"{INPUT}_{number}" if number else INPUT


def as_heard(speech: Sequence[Speech], recipe: Recipe) -> Sequence[Speech]:
    return [item.whole() for item in speech] if recipe.whole_clips else speech


def _front_end(extractor: Extractor) -> FrontEnd:
    return extractor if isinstance(extractor, FrontEnd) else extractor.front_end
