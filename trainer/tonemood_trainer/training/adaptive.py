"""Trains a network on groups of examples: to judge alone, and to judge against a usual voice."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tonemood_trainer.cache import digest
from tonemood_trainer.dataset.groups import BLOCK, Groups
from tonemood_trainer.networks.loop import DEVICE, fit
from tonemood_trainer.networks.network import Network, States, pooled
from tonemood_trainer.networks.perturbation import perturb
from tonemood_trainer.networks.voiceprint import IDENTITY_SIZE
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.training.network import Imitator, parts_of, untrained
from tonemood_trainer.training.targets import RULED_OUT, targets
from tonemood_trainer.training.teachers import TeacherTargets
from tonemood_trainer.training.voiceprint import contrast, draws_by_group

_REMEMBERED = 360
_SHARPNESS = 12.0
_TRAITS = 128
_MOST_EMOTION = 0.3  # The weight of an emotional clip in a usual voice, beside a neutral one's.
_ACTED_NEUTRAL_WEIGHT = 0.5  # Each group has two neutral clips, and at most one of most other labels.


def usual_voices(vectors: Tensor, groups: Tensor, neutral: Tensor) -> Tensor:
    """For each of (examples, size), return the mean of its group's others, of which the neutral ones count most."""
    weights = (groups[:, None] == groups) * torch.where(
        neutral, 1.0, _MOST_EMOTION * torch.rand(len(groups), 1, device=groups.device)
    )
    return functional.normalize(weights.fill_diagonal_(0), p=1) @ vectors


class _Voices(nn.Module):
    """Gives the loss of telling groups apart, which keeps in the states what makes a usual voice. It is not exported.

    A batch has few voices, so those of the last batches are rivals too.
    """

    identities: Tensor
    people: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(nn.LayerNorm(size // 2), nn.Linear(size // 2, _TRAITS), nn.ReLU())
        self.standardise = nn.BatchNorm1d(2 * _TRAITS, momentum=0.05, affine=False)
        # With a bias it would tell a batch from the last ones by drifting, and not by their voices.
        self.identify = nn.Linear(2 * _TRAITS + size, IDENTITY_SIZE, bias=False)
        self.register_buffer("identities", torch.zeros(_REMEMBERED, IDENTITY_SIZE))
        self.register_buffer("people", torch.full((_REMEMBERED,), -1))

    def forward(self, states: Tensor, early: Sequence[States], groups: Tensor, people: Tensor) -> Tensor:
        traits = torch.cat([pooled(self.branch(hidden).float(), lengths) for hidden, lengths in early])
        identities = functional.normalize(self.identify(torch.cat([states, self.standardise(traits)], dim=1)).float())
        known, speakers = torch.cat([identities, self.identities]), torch.cat([people, self.people])
        same = functional.pad((groups[:, None] == groups).fill_diagonal_(False), (0, _REMEMBERED))
        self.identities, self.people = known[:_REMEMBERED].detach(), speakers[:_REMEMBERED]
        return contrast(identities @ known.T, same, people[:, None] != speakers, _SHARPNESS)


def train_on_groups(
    data: Groups, classes: int, neutral: int, recipe: Recipe, teachers: Sequence[TeacherTargets]
) -> Network:
    """The heads that this trains only shape the encoder: those that are exported are fitted afterwards."""
    store, schedule = data.store, recipe.learner.schedule
    assert schedule is not None
    start = teachers[0].weights if teachers else None
    network = untrained(recipe.learner, store, classes, recipe.seed, start)
    size = network.embedding_size
    voices = _Voices(size)
    adapted = nn.Sequential(nn.Dropout(0.1), scorer := nn.Linear(size, classes))
    nn.init.zeros_(scorer.weight)
    imitators = [Imitator(size, teacher) for teacher in teachers]
    scores, lacking = (part.to(DEVICE) for part in targets(store, classes, schedule, teachers))
    plain, groups, people, acted, lengths = (
        torch.from_numpy(values).to(DEVICE)
        for values in (store.targets == neutral, data.groups, data.people, store.corpus_indices >= 0, store.lengths)
    )
    weights = torch.where(plain & acted, _ACTED_NEUTRAL_WEIGHT, 1.0)

    def loss(blocks: NDArray[np.int64]) -> Tensor:
        parts = parts_of(store, (blocks[:, None] * BLOCK + np.arange(BLOCK)).ravel())
        rows = torch.from_numpy(np.concatenate(parts)).to(DEVICE)
        early, pools = [], []
        for part, tracts in zip(parts, draws_by_group(groups[rows]).split([*map(len, parts)]), strict=True):
            features = torch.from_numpy(data.roughened(part)).to(DEVICE).float()
            first, (last, steps) = network.encode_twice(perturb(features, schedule, tracts), lengths[part])
            early.append(first)
            pools.append(pooled(last.float(), steps))
        states = network.standardise.train(not start)(torch.cat(pools))  # A teacher's units are kept with its weights.
        change = states - usual_voices(states, groups[rows], plain[rows])
        errors = sum(
            functional.cross_entropy(logits.masked_fill(lacking[rows], RULED_OUT), scores[rows], reduction="none")
            for logits in (network.head(states), adapted(change))
        )
        return (
            (errors * weights[rows]).sum() / (2 * weights[rows].sum())
            + (schedule.identity and schedule.identity * voices(states, early, groups[rows], people[rows]))
            + schedule.imitation * sum(imitator(states, rows) for imitator in imitators)
        )

    name = digest(recipe.learner, recipe.teachers, recipe.follows, recipe.rough_share, recipe.seed)
    fit(
        nn.ModuleDict({"network": network, "others": nn.ModuleList([adapted, voices, *imitators])}),
        loss,
        examples=len(store) // BLOCK,
        schedule=schedule,
        seed=recipe.seed,
        checkpoint=store.folder / f"network-{name}.pt",
        description=f"Training {recipe.learner.options.get('source', recipe.learner.classifier)}",
    )
    return network
