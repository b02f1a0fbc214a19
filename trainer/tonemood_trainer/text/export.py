"""Writes a trained text network as one ONNX file, and checks that the SDK gets the same scores from it."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from tonemood.errors import TonemoodError
from tonemood.text.model import FORMAT, INPUT, KEY, WINDOW_WORDS, TextModel
from tonemood.text.vocabulary import Vocabulary
from tonemood_trainer.export.tracing import trace
from tonemood_trainer.text.goemotions import LABELS
from tonemood_trainer.text.network import PackedVectors, Scorer, WordVectors

_THRESHOLD = 0.5


def write_text_model(
    scorer: Scorer, vocabulary: Vocabulary, swear_words: Sequence[str], trained_on: dict[str, object], path: Path
) -> None:
    """The networks' vectors are packed in place, so they can learn no more."""
    for network in (scorer.general, scorer.specialist):
        assert isinstance(network.vectors, WordVectors)
        network.vectors = PackedVectors(network.vectors)
        for reader in network.readers:
            reader.get_submodule("gru").half().float()  # Rounded as they are stored, so that the check stays tight.
    graph = trace(scorer, torch.ones(1, 5, dtype=torch.int64), INPUT, ["scores"])
    _store_halved(graph)
    metadata = {
        "format": FORMAT,
        "labels": LABELS,
        "threshold": _THRESHOLD,
        "trained_on": trained_on,
        "swear_words": swear_words,
        "vocabulary": vocabulary.evidence,
    }
    onnx.helper.set_model_props(graph, {KEY: json.dumps(metadata, separators=(",", ":"))})
    path.write_bytes(graph.SerializeToString())

    model = TextModel(path)
    for length in (1, 2, 7, WINDOW_WORDS):
        words = (["why", "does", "this", "never", "work"] * length)[:length]
        mood, expected = model.classify(" ".join(words)), scorer(torch.tensor([vocabulary.numbers(words)]))
        if not mood or not np.allclose(list(mood.scores.values()), expected.detach()[0], atol=1e-3):
            raise TonemoodError(f"The export differs from the trained model on {length} words. Please report this.")


def _store_halved(model: onnx.ModelProto) -> None:
    """Keep the GRUs' weights as float16. onnxruntime widens them once, as it loads the file."""
    wanted = {name for node in model.graph.node if node.op_type == "GRU" for name in node.input[1:3]}
    for tensor in model.graph.initializer:
        if (name := tensor.name) in wanted:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
