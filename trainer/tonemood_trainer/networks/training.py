"""Trains a network on a bank, from labels and from teachers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tonemood.arrays import Floats
from tonemood.storage import replacing
from tonemood_trainer.bank import Bank
from tonemood_trainer.cache import digest
from tonemood_trainer.classifiers import Learner
from tonemood_trainer.export import INPUT, Trained
from tonemood_trainer.networks.loop import DEVICE, fit, mixed_precision
from tonemood_trainer.networks.network import Network
from tonemood_trainer.networks.perturbation import perturb
from tonemood_trainer.networks.targets import targets
from tonemood_trainer.networks.tracing import trace
from tonemood_trainer.progress import track
from tonemood_trainer.recipe import Recipe

Watch: TypeAlias = Callable[[int, Callable[[Floats], Floats]], None]
"""Is given, now and then, the steps done and the network so far, as a function from features to logits."""

_RULED_OUT = -30.0
_INFERENCE_BATCH = 256
_ADAPT_EXAMPLES = 500
# Running a batch in parts of like length spares a CPU most of the padding. A GPU loses more to the extra calls.
_PARTS = 4 if DEVICE.type == "cpu" else 1


@dataclass(frozen=True)
class Lesson:
    """What the teachers made of each example: scores, and their standardised mean hidden states."""

    scores: Tensor
    states: Tensor


def train(banks: Sequence[Bank], classes: int, recipe: Recipe, watch: Watch | None = None) -> Trained:
    network = train_network(banks[0], classes, recipe.learner, recipe.teachers, recipe.seed, watch)
    if recipe.polish:
        _teach(network, banks[1], None, recipe.polish.learner, recipe.polish.seed, digest(banks[0].folder.name, recipe))
    example = torch.from_numpy(banks[0].padded([int(banks[0].lengths.argmax())])).float()
    return Trained(trace(network, example, INPUT, ["logits", "embedding"]), partial(_logits, network), quantise=True)


@torch.inference_mode()
def _logits(network: Network, features: Floats) -> Floats:
    return network(torch.from_numpy(features)[None].to(next(network.parameters())))[0][0].cpu().numpy()


def train_network(
    bank: Bank, classes: int, learner: Learner, teachers: Sequence[Learner], seed: int, watch: Watch | None = None
) -> Network:
    """Checkpoints and lessons lie in the bank's folder, named for all that they depend on."""
    torch.manual_seed(seed)
    network: Network = learner.build(bank.width, classes)
    sample = np.concatenate([bank[index] for index in range(0, len(bank), -(-len(bank) // _ADAPT_EXAMPLES))])
    network.adapt(torch.from_numpy(sample).float())
    lesson = _lesson(bank, classes, teachers, seed) if teachers else None
    _teach(network, bank, lesson, learner, seed, digest(learner, tuple(teachers), seed), watch)
    return network


def _teach(
    network: Network,
    bank: Bank,
    lesson: Lesson | None,
    learner: Learner,
    seed: int,
    name: str,
    watch: Watch | None = None,
) -> None:
    schedule = learner.schedule
    assert schedule is not None
    torch.manual_seed(seed)
    modules = nn.ModuleDict({"network": network})
    if lesson:
        modules["imitator"] = nn.Linear(network.embedding_size, lesson.states.shape[1])
    scores, lacking = (
        part.to(DEVICE) for part in targets(bank, network.classes, schedule, lesson.scores if lesson else None)
    )
    parts = _PARTS if bank.lengths.min() < bank.lengths.max() else 1

    def loss(indices: NDArray[np.int64]) -> Tensor:
        indices = indices[np.argsort(bank.lengths[indices], kind="stable")]
        batches = [_batch(bank, part) for part in np.array_split(indices, min(parts, len(indices)))]
        embedding = torch.cat([network.embed(perturb(features, schedule), lengths) for features, lengths in batches])
        embedding, rows = network.standardise(embedding), torch.from_numpy(indices).to(DEVICE)
        value = functional.cross_entropy(network.head(embedding).masked_fill(lacking[rows], _RULED_OUT), scores[rows])
        if lesson:
            imitated = modules["imitator"](embedding)
            value += schedule.imitation * functional.mse_loss(imitated, lesson.states[rows].float())
        return value

    fit(
        modules,
        loss,
        examples=len(bank),
        schedule=schedule,
        seed=seed,
        checkpoint=bank.folder / f"network-{name}.pt",
        description=f"Training {learner.options.get('source', learner.classifier)}",
        watch=watch and (lambda step: watch(step, partial(_logits, network))),
    )


@torch.inference_mode()
def outputs(network: Network, bank: Bank) -> tuple[Floats, Floats]:
    """Return the logits and the mean hidden state of each example."""
    order = np.argsort(bank.lengths, kind="stable")  # Batches of like length need no padding.
    logits, states = [], []
    with track("Consulting a teacher", len(bank)) as report, mixed_precision():
        for start in range(0, len(bank), _INFERENCE_BATCH):
            scores, embedding = network(*_batch(bank, order[start : start + _INFERENCE_BATCH]))
            logits.append(scores.float())
            states.append(embedding[:, : network.embedding_size // 2].half())
            report(start)
    restore = np.argsort(order)
    return torch.cat(logits).cpu().numpy()[restore], torch.cat(states).cpu().numpy()[restore]


def _lesson(bank: Bank, classes: int, teachers: Sequence[Learner], seed: int) -> Lesson:
    scores, states = [], []
    for number, teacher in enumerate(teachers):
        path = bank.folder / f"lesson-{digest(teacher, seed + number)}.npz"
        if not path.exists():
            logits, hidden = outputs(train_network(bank, classes, teacher, (), seed + number), bank)
            with replacing(path) as unfinished:
                np.savez(unfinished, logits=logits, hidden=hidden)
        with np.load(path) as saved:
            scores.append(torch.from_numpy(saved["logits"]).softmax(dim=1))
            state = torch.from_numpy(saved["hidden"]).to(DEVICE).float()
        states.append(((state - state.mean(dim=0)) / (state.std(dim=0) + 1e-4)).half())
    return Lesson(torch.stack(scores).mean(dim=0), torch.cat(states, dim=1))


def _batch(bank: Bank, indices: NDArray[np.int64]) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(bank.padded(indices)).to(DEVICE).float(), torch.from_numpy(bank.lengths[indices]).to(DEVICE)
