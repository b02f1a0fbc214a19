"""Trains the identity branch to tell groups apart, or to say what a larger one does."""

from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from tonemood.arrays import Floats
from tonemood_trainer.cache import digest
from tonemood_trainer.dataset.groups import SCENE, Groups
from tonemood_trainer.dataset.store import ExampleStore
from tonemood_trainer.networks.loop import DEVICE, fit
from tonemood_trainer.networks.perturbation import perturb
from tonemood_trainer.networks.schedule import Schedule
from tonemood_trainer.networks.voiceprint import Voiceprint, coarse
from tonemood_trainer.training.network import batch_of, parts_of
from tonemood_trainer.training.targets import RULED_OUT

_UNITS, _FOLLOWER_UNITS = 128, 56
_SHARPNESS = 16.0
_ORDINARY_REPEATS = 3  # That is where most of the voices are.
_COLOURS, _COLOUR_SPREAD = 5, 0.03

_fit = partial(fit, description="Training the identity branch")


def contrast(cosines: Tensor, same: Tensor, rivals: Tensor, sharpness: float = _SHARPNESS) -> Tensor:
    """Return the cross-entropy of picking each vector of the `same` group from among the `rivals`."""
    scores = sharpness * cosines
    against = scores.masked_fill(~rivals, RULED_OUT).logsumexp(dim=1, keepdim=True)
    return ((functional.softplus(against - scores) * same).sum(dim=1) / same.sum(dim=1)).mean()


def draws_by_group(groups: Tensor) -> Tensor:
    """Return a number from 0 to 1 for each example, the same within a group."""
    return torch.rand(len(groups), device=groups.device)[groups.unique(return_inverse=True)[1]]


def train_voiceprint(data: Groups, steps: int, seed: int) -> Voiceprint:
    """It is small, so it takes batches of many voices."""
    store, schedule = data.store, Schedule(steps=steps, batch=20, rate=5e-3, weight_decay=0.1, formant_shift=0.07)
    scenes = np.arange(len(store) // SCENE).repeat(np.where(store.corpus_indices[::SCENE] < 0, _ORDINARY_REPEATS, 1))
    all_groups, all_people = (torch.from_numpy(values).to(DEVICE) for values in (data.groups, data.people))
    curves = torch.cos(torch.arange(1, _COLOURS + 1)[:, None] * torch.linspace(0, torch.pi, store.width)).to(DEVICE)
    torch.manual_seed(seed)
    network = Voiceprint(store.width, _UNITS, dropout=0.05)

    def loss(indices: NDArray[np.int64]) -> Tensor:
        parts = parts_of(store, (scenes[indices, None] * SCENE + np.arange(SCENE)).ravel())
        rows, sizes = torch.from_numpy(np.concatenate(parts)).to(DEVICE), [len(part) for part in parts]
        groups, people = all_groups[rows], all_people[rows]
        # Each step gives a group another vocal tract, and a scene another microphone.
        colours = torch.stack([2 * draws_by_group(rows // SCENE) - 1 for _ in curves], dim=1) @ curves * _COLOUR_SPREAD
        pools = []
        for part, tracts, colour in zip(parts, draws_by_group(groups).split(sizes), colours.split(sizes), strict=True):
            features, lengths = coarse(*batch_of(store, part))
            pools.append(network.pool(perturb(features, schedule, tracts) + colour[:, None], lengths))
        identities = functional.normalize(network.identify(torch.cat(pools)))
        same = (groups[:, None] == groups).fill_diagonal_(False)
        return contrast(identities @ identities.T, same, people[:, None] != people)

    checkpoint = store.folder / f"voiceprint-{digest(schedule, seed)}.pt"
    _fit(network, loss, examples=len(scenes), schedule=schedule, seed=seed, checkpoint=checkpoint)
    return network


def imitate_voiceprint(store: ExampleStore, identities: Floats, steps: int, seed: int) -> Voiceprint:
    """Train a narrow branch to give the examples these `identities`, so that one voice profile serves both."""
    schedule, wanted = Schedule(steps=steps, batch=128, rate=5e-3, weight_decay=0.01), torch.tensor(identities)
    torch.manual_seed(seed)
    network = Voiceprint(store.width, _FOLLOWER_UNITS, dropout=0)

    def loss(indices: NDArray[np.int64]) -> Tensor:
        parts = parts_of(store, indices)
        found = network.identify(torch.cat([network.pool(*coarse(*batch_of(store, part))) for part in parts]))
        return 1 - functional.cosine_similarity(found, wanted[np.concatenate(parts)].to(found)).mean()

    checkpoint = store.folder / f"voiceprint-{digest(schedule, seed, identities.tobytes())}.pt"
    _fit(network, loss, examples=len(store), schedule=schedule, seed=seed, checkpoint=checkpoint)
    return network
