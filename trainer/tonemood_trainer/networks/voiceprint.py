"""The small branch that hears who is speaking. An encoder for words or for tone is taught to forget just that."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tonemood_trainer.networks.network import States, blank_padding, neighbours, pooled

IDENTITY_SIZE = 64
_WIDTH = 128


def coarse(features: Tensor, lengths: Tensor | None) -> States:
    """Average a log-mel down to 25 steps a second."""
    steps = functional.avg_pool2d(features[:, None], (4, 1)).squeeze(1)
    return steps, None if lengths is None else (lengths // 4).clamp(min=1)


class Voiceprint(nn.Module):
    """A time-delay network, pooled over time, with the long-term spectrum beside it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Linear(2 * width - 1, _WIDTH), nn.ReLU(), nn.LayerNorm(_WIDTH))
        self.second = nn.Sequential(nn.Linear(3 * _WIDTH, _WIDTH), nn.ReLU(), nn.LayerNorm(_WIDTH))
        self.third = nn.Sequential(nn.Linear(_WIDTH, 2 * _WIDTH), nn.ReLU())
        size = 4 * _WIDTH + 2 * width
        self.standardise = nn.BatchNorm1d(size, affine=False)
        self.last = nn.Sequential(nn.Dropout(0.05), nn.Linear(size, IDENTITY_SIZE))

    def pool(self, steps: Tensor, lengths: Tensor | None) -> Tensor:
        """`steps` are `coarse`."""
        harmonics = 4 * (steps[:, :, 1:] - steps[:, :, :-1])  # No microphone's colour reaches these.
        hidden = blank_padding(self.first(torch.cat([steps, harmonics], dim=2)), lengths)
        hidden = self.third(hidden + self.second(neighbours(hidden, 1)))
        return pooled(torch.cat([hidden.float(), steps], dim=2), lengths)

    def identify(self, pools: Tensor) -> Tensor:
        """The vectors are of any length. The SDK makes that 1."""
        return self.last(self.standardise(pools)).float()

    def forward(self, features: Tensor) -> Tensor:
        return self.identify(self.pool(*coarse(features, None)))
