"""An LSTM over any series of features, in one direction or both, pooled evenly or by attention."""

import torch
from torch import Tensor, nn

from tonemood.errors import check_whole
from tonemood_trainer.networks.network import Network, halve


class Lstm(Network):
    centre: Tensor
    spread: Tensor

    def __init__(self, width: int, classes: int, units: int, layers: int, directions: int, attention: bool) -> None:
        size = directions * units
        super().__init__(2 * size, classes, dropout=0.2)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        # torch's own bidirectional LSTM would read the padding, or be several times slower on packed batches.
        self.onwards, self.backwards = (
            nn.ModuleList(nn.LSTM(size if layer else width, units, batch_first=True) for layer in range(count))
            for count in (layers, layers * (directions - 1))
        )
        if attention:
            self.attention = nn.Sequential(nn.Linear(size, units), nn.Tanh(), nn.Linear(units, 1))

    def adapt(self, frames: Tensor) -> None:
        self.centre, self.spread = frames.mean(dim=0), frames.std(dim=0) + 1e-6

    def encode(self, features: Tensor, lengths: Tensor | None) -> tuple[Tensor, Tensor | None]:
        hidden, lengths = halve((features - self.centre) / self.spread, lengths)
        for index, onwards in enumerate(self.onwards):
            states = [onwards(hidden)[0]]
            if self.backwards:
                states.append(_reversed(self.backwards[index](_reversed(hidden, lengths))[0], lengths))
            hidden = torch.cat(states, dim=2)
        return hidden, lengths


def _reversed(hidden: Tensor, lengths: Tensor | None) -> Tensor:
    """Turn each example round within its own length."""
    if lengths is None:
        return hidden.flip(1)
    order = (lengths[:, None] - 1 - torch.arange(hidden.shape[1], device=hidden.device)).clamp(min=0)
    return hidden.gather(1, order[:, :, None].expand_as(hidden))


def build(
    width: int, classes: int, *, units: int = 128, layers: int = 2, bidirectional: bool = False, attention: bool = False
) -> Network:
    units, layers = check_whole("units", units, 1, 4096), check_whole("layers", layers, 1, 16)
    return Lstm(width, classes, units, layers, 2 if bidirectional else 1, attention)
