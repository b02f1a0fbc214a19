"""Writes a trained model as one ONNX file, and refuses one that the SDK does not run as its source runs."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np
import onnx
from scipy.special import softmax

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.errors import TonemoodError
from tonemood.features.sound import Sound
from tonemood.metadata import KEY, Metadata
from tonemood.model import Model

OPSET = 17
INPUT = "features"

_LENGTHS_S = (0.12, 0.5, 1.03, 2.0, 3.21, 9.0)
# The most by which a score may differ from the source's: anywhere before int8, and on average at any length after.
_EXACT, _QUANTISED = 2e-3, 0.06


class Exportable(Protocol):
    @property
    def quantise(self) -> bool:
        """Whether the int8 graph differs from the float one."""

    def graph(self, *, int8: bool) -> onnx.ModelProto: ...

    def source(self, window: Sound) -> Floats:
        """Return the logits of the model that the graph was made from."""


def export(trained: Exportable, metadata: Metadata, probes: Sequence[Floats], path: Path) -> None:
    """Write the model to `path`, checking it on the speech in `probes`, looped and cut to several lengths."""
    metadata = _save(trained.graph(int8=False), metadata, path)
    sounds = [[Sound(np.resize(probe, round(length * SAMPLE_RATE))) for probe in probes] for length in _LENGTHS_S]
    expected = np.array([[_source_scores(trained, metadata, sound) for sound in row] for row in sounds])

    def check(summary: Callable[..., Floats], tolerance: float, stage: str) -> None:
        model = Model(path)
        found = softmax([[model.logits(sound) for sound in row] for row in sounds], axis=2)
        for length, gap in zip(_LENGTHS_S, summary(np.abs(found - expected).max(axis=2), axis=1), strict=True):
            if not gap <= tolerance:
                raise TonemoodError(
                    f"The {stage} differs from the trained model by {gap:.3f} in a score, on {length} s of speech, "
                    "so it was not saved. Try other options for the classifier, and report this."
                )

    check(np.max, _EXACT, "export")
    if trained.quantise:
        _save(trained.graph(int8=True), metadata, path)
        check(np.mean, _QUANTISED, "int8 export")


def write_metadata(graph: onnx.ModelProto, metadata: Metadata, path: Path) -> None:
    onnx.helper.set_model_props(graph, {KEY: metadata.to_json()})
    path.write_bytes(graph.SerializeToString())


def _save(graph: onnx.ModelProto, metadata: Metadata, path: Path) -> Metadata:
    metadata = replace(metadata, fingerprint=hashlib.sha256(graph.graph.SerializeToString()).hexdigest()[:16])
    write_metadata(graph, metadata, path)
    return metadata


def _source_scores(trained: Exportable, metadata: Metadata, sound: Sound) -> Floats:
    windows = sound.windows(metadata.window_s)
    return softmax(np.mean([trained.source(window) for window in windows], axis=0))
