"""Fits an adaptive network's heads afresh, on many examples at once, with its encoder frozen."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from tonemood.mood import NEUTRAL
from tonemood_trainer.dataset.groups import SCENE, Groups
from tonemood_trainer.networks.adaptive import EMBEDDING_SIZE
from tonemood_trainer.networks.schedule import Schedule
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.training.heads import change_head, ridge_head
from tonemood_trainer.training.targets import modest, targets

_EXAMPLES = 1600 * SCENE
_PENALTY = 0.15
_ORDINARY_REPEATS = 2
_EMOTION_IN_HISTORY = 0.2
_VARIANCE_FLOOR = 0.05
_FOLLOWING_RIDGE = 0.01


class Heads:
    """Fits heads to (count, size) vectors of the first examples."""

    def __init__(self, data: Groups, labels: Sequence[str], recipe: Recipe) -> None:
        assert recipe.learner.schedule is not None
        self._store, self._labels, self._schedule = data.store, labels, recipe.learner.schedule
        self._penalty = recipe.head_penalty
        self.count = min(len(data.store), _EXAMPLES)
        self._groups, self._ordinary, self.neutral = (
            torch.from_numpy(values[: self.count])
            for values in (data.groups, data.store.corpus_indices < 0, data.store.targets == labels.index(NEUTRAL))
        )

    def changes(self, vectors: Tensor) -> Tensor:
        """Return each vector less the usual voice of its group's others."""
        weights = torch.where(self.neutral, 1.0, _EMOTION_IN_HISTORY)[:, None]
        others = _group_sums(vectors * weights, self._groups) - vectors * weights
        return vectors - others / (_group_sums(weights, self._groups) - weights)

    def alone(self, vectors: Tensor) -> dict[str, Tensor]:
        wanted = self._wanted(modest(self._schedule, len(self._labels)))
        return ridge_head(vectors, *wanted, self._ordinary, self._penalty)

    def against(self, changes: Tensor) -> tuple[Tensor, Tensor]:
        """Return the weights and the bias of the head for a usual voice."""
        rows = torch.arange(self.count).repeat_interleave(torch.where(self._ordinary, _ORDINARY_REPEATS, 1))
        scores, lacking = self._wanted(self._schedule)
        return change_head(changes[rows], scores[rows], lacking[rows], self._labels.index(NEUTRAL), _PENALTY)

    def _wanted(self, schedule: Schedule) -> tuple[Tensor, Tensor]:
        scores, lacking = targets(self._store, len(self._labels), schedule, ())
        return scores[: self.count], lacking[: self.count]


def tone_space(differences: Tensor, neutral: Tensor, head: Tensor) -> Tensor:
    """Return (96, size) rows that span what the `head` needs and the main ways in which a voice varies.

    They are scaled so that neutral speech varies by 1 along each. Distances then follow the tone, not the words.
    """
    needed = torch.linalg.qr(head.T).Q
    rest = differences - differences @ needed @ needed.T
    main = torch.linalg.eigh(rest.T @ rest).eigenvectors.flip(1)
    rows = torch.cat([needed, main], dim=1).T[: min(EMBEDDING_SIZE, len(main))]
    plain = differences[neutral] @ rows.T
    variances, axes = torch.linalg.eigh(plain.T @ plain / len(plain))
    rows = (axes / (variances + _VARIANCE_FLOOR).sqrt()).T @ rows
    return functional.pad(rows, (0, 0, 0, EMBEDDING_SIZE - len(rows)))  # A narrow network has fewer directions.


def following(vectors: Tensor, wanted: Tensor) -> Tensor:
    """Return the weights that best predict another model's outputs from these centred vectors."""
    covariance = vectors.T @ vectors / len(vectors) + _FOLLOWING_RIDGE * torch.eye(vectors.shape[1])
    return torch.linalg.solve(covariance, vectors.T @ wanted / len(vectors)).T


def _group_sums(values: Tensor, groups: Tensor) -> Tensor:
    return torch.zeros(int(groups.max()) + 1, values.shape[1]).index_add_(0, groups, values)[groups]
