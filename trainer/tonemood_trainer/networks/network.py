"""What every emotion network shares: frames are encoded, pooled over time, and scored by a linear head."""

from typing import TypeAlias

import torch
from torch import Tensor, nn
from torch.nn import functional

States: TypeAlias = tuple[Tensor, Tensor | None]
"""(batch, steps, dimension), and each example's length in steps."""


class Network(nn.Module):
    """Padded batches come with `lengths`, in frames. The exported graph takes one whole example, and None."""

    def __init__(self, embedding_size: int, classes: int, dropout: float = 0.1, *, standardise: bool = True) -> None:
        super().__init__()
        self.embedding_size, self.classes = embedding_size, classes
        self.attention: nn.Module | None = None
        # Pooled states differ little from clip to clip beside their mean, and a head learns from them slowly.
        self.standardise = nn.BatchNorm1d(embedding_size, momentum=0.05, affine=False) if standardise else nn.Identity()
        scorer = nn.Linear(embedding_size, classes)
        nn.init.zeros_(scorer.weight)
        self.head = nn.Sequential(nn.Dropout(dropout), scorer)

    def adapt(self, frames: Tensor) -> None:
        """See (frames, width) of the training data before training starts."""

    def encode(self, features: Tensor, lengths: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """(batch, frames, width) in; (batch, steps, half the embedding's size) and the lengths in steps out."""
        raise NotImplementedError

    def encode_twice(self, features: Tensor, lengths: Tensor | None) -> tuple[States, States]:
        """As `encode`, for an early layer and for the last."""
        states = self.encode(features, lengths)
        return states, states

    def embed(self, features: Tensor, lengths: Tensor | None) -> Tensor:
        hidden, lengths = self.encode(features, lengths)
        return pooled(hidden.float(), lengths, self.attention(hidden).float() if self.attention else None)

    def forward(self, features: Tensor, lengths: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return the logits and the embedding."""
        embedding = self.embed(features, lengths)
        return self.head(self.standardise(embedding)), embedding


def pooled(hidden: Tensor, lengths: Tensor | None, attention: Tensor | None = None) -> Tensor:
    """Return each dimension's mean and deviation over the steps, weighted by the softmax of (batch, steps, 1)."""
    if lengths is not None:
        attention = torch.zeros_like(hidden[:, :, :1]) if attention is None else attention
        attention = attention.masked_fill(~within(lengths, hidden.shape[1])[:, :, None], -torch.inf)
    weights = None if attention is None else attention.softmax(dim=1)
    batch, size = len(hidden), int(hidden.shape[2])

    def average(values: Tensor) -> Tensor:
        if weights is not None:
            return (values * weights).sum(dim=1)
        # onnxruntime averages a matrix three times as fast as a batch of one.
        return values.reshape(-1, size).mean(dim=0, keepdim=True) if batch == 1 else values.mean(dim=1)

    mean = average(hidden)
    centred = hidden - mean[:, None]
    return torch.cat([mean, (average(centred * centred) + 1e-4).sqrt()], dim=1).reshape(batch, 2 * size)


def within(lengths: Tensor, steps: int) -> Tensor:
    """Return (batch, steps): true before each example's end."""
    return torch.arange(steps, device=lengths.device) < lengths[:, None]


def blank_padding(hidden: Tensor, lengths: Tensor | None) -> Tensor:
    """Zero (batch, steps, dimension) past each end, which is what a convolution finds past a lone example's."""
    return hidden if lengths is None else hidden * within(lengths, hidden.shape[1])[:, :, None]


def halve(hidden: Tensor, lengths: Tensor | None) -> tuple[Tensor, Tensor | None]:
    """Average neighbouring steps."""
    return (hidden[:, :-1:2] + hidden[:, 1::2]) * 0.5, None if lengths is None else (lengths // 2).clamp(min=1)


def neighbours(hidden: Tensor, stride: int) -> Tensor:
    """Set each step beside the two around it. A linear layer on that is a convolution that int8 can run fast."""
    padded = functional.pad(hidden, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2:stride], padded[:, 1:-1:stride], padded[:, 2::stride]], dim=2)
