"""The small branch that hears who is speaking. An encoder for words or for tone is taught to forget just that."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tonemood_trainer.networks.network import States, blank_padding, neighbours, pooled

IDENTITY_SIZE = 64


def coarse(features: Tensor, lengths: Tensor | None) -> States:
    """Average a log-mel down to 25 steps a second."""
    steps = functional.avg_pool2d(features[:, None], (4, 1)).squeeze(1)
    return steps, None if lengths is None else (lengths // 4).clamp(min=1)


class Voiceprint(nn.Module):
    """A time-delay network, pooled over time, with the long-term spectrum beside it."""

    def __init__(self, width: int, units: int, dropout: float) -> None:
        super().__init__()
        self.bands, self.harmonics = nn.Linear(width, units), nn.Linear(width - 1, units, bias=False)
        self.first = nn.Sequential(nn.ReLU(), nn.LayerNorm(units))
        self.second = nn.Sequential(nn.Linear(3 * units, units), nn.ReLU(), nn.LayerNorm(units))
        self.third = nn.Sequential(nn.Linear(units, 2 * units), nn.ReLU())
        size = 4 * units + 2 * width
        self.standardise = nn.BatchNorm1d(size, affine=False)
        self.last = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, IDENTITY_SIZE))

    def pool(self, steps: Tensor, lengths: Tensor | None) -> Tensor:
        """`steps` are `coarse`."""
        # No microphone's colour reaches the differences of neighbouring bands. Taken of the weights, they cost nothing.
        slopes = 4 * self.harmonics.weight
        edge = slopes.new_zeros(slopes.size(0), 1)
        weights = self.bands.weight + torch.cat([edge, slopes], dim=1) - torch.cat([slopes, edge], dim=1)
        hidden = blank_padding(self.first(functional.linear(steps, weights, self.bands.bias)), lengths)
        hidden = self.third(hidden + self.second(neighbours(hidden, 1)))
        return pooled(torch.cat([hidden.float(), steps], dim=2), lengths)

    def identify(self, pools: Tensor) -> Tensor:
        """The vectors are of any length. The SDK makes that 1."""
        return self.last(self.standardise(pools)).float()

    def forward(self, features: Tensor) -> Tensor:
        return self.identify(self.pool(*coarse(features, None)))
