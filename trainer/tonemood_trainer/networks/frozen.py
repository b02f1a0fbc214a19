"""A pretrained Whisper encoder as it is, for a head to learn on."""

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from tonemood.features.mel import BANDS
from tonemood_trainer.classifiers.whisper import Encoder, read_encoder
from tonemood_trainer.export.compacting import quantised
from tonemood_trainer.export.tracing import trace
from tonemood_trainer.export.writing import INPUT
from tonemood_trainer.networks.network import pooled


class _Embedder(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, features: Tensor) -> Tensor:
        hidden, _ = self.encoder.steps(self.encoder.channels(features), None)
        depth, parts = len(self.encoder.layers), []
        for number, layer in enumerate(self.encoder.layers, 1):
            hidden = layer(hidden, None)
            if number in range(depth, (depth - 1) // 2, -2):
                parts.append(pooled(functional.layer_norm(hidden, (self.encoder.dimension,)), None))
        return torch.cat(parts, dim=1)


def frozen_graph(source: str, layers: int | None) -> onnx.ModelProto:
    """Return an int8 graph from the log-mel to `embedding`.

    It pools every second layer of the upper half, because tone of voice fades from the layers nearest the words.
    """
    embedder = _Embedder(read_encoder(source, BANDS, layers))
    return quantised(trace(embedder, torch.rand(1, 200, BANDS), INPUT, ["embedding"]))
