"""Trains a network on a store, from labels and from teachers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tonemood.arrays import Floats
from tonemood_trainer.cache import digest
from tonemood_trainer.classifiers import Learner
from tonemood_trainer.dataset.speech import Speech
from tonemood_trainer.dataset.store import ExampleStore
from tonemood_trainer.export.tracing import trace
from tonemood_trainer.export.writing import INPUT
from tonemood_trainer.networks.loop import DEVICE, fit, mixed_precision
from tonemood_trainer.networks.network import Network
from tonemood_trainer.networks.perturbation import perturb
from tonemood_trainer.networks.schedule import Schedule
from tonemood_trainer.progress import track
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.training.heads import ridge_head
from tonemood_trainer.training.targets import RULED_OUT, modest, targets
from tonemood_trainer.training.teachers import TeacherTargets, Weights, kept_targets, targets_of_head

Watch: TypeAlias = Callable[[int, Callable[[Floats], Floats]], None]
"""Is given, now and then, the steps done and the network so far, as a function from features to logits."""

_HEAD_EXAMPLES = 10_000
_INFERENCE_BATCH = 32 if DEVICE.type == "cpu" else 256
_ADAPT_EXAMPLES = 500
# Running a batch in parts of like length spares a CPU most of the padding. A GPU loses more to the extra calls.
_PARTS = 4 if DEVICE.type == "cpu" else 1


@dataclass(frozen=True)
class Trained:
    """A network's graph, and the network as a function from one window's features to logits."""

    graph: onnx.ModelProto
    source: Callable[[Floats], Floats]


class Imitator(nn.Module):
    """Gives the error with which a student's embeddings predict a teacher's, in units of their spread.

    A student that starts as its teacher must match it value for value, so that it stays that teacher.
    """

    wanted: Tensor
    rows: Tensor

    def __init__(self, size: int, teacher: TeacherTargets) -> None:
        super().__init__()
        wanted = torch.tensor(teacher.embeddings, dtype=torch.float32)
        wanted = wanted.sub_(wanted.mean(dim=0)).div_(wanted.std(dim=0, correction=0) + 1e-4).half()
        self.register_buffer("wanted", wanted, persistent=False)
        self.register_buffer("rows", torch.from_numpy(teacher.rows), persistent=False)
        self.predict: nn.Module = nn.Identity()
        if not teacher.weights:
            self.predict = nn.Linear(size, wanted.shape[1])
            nn.init.zeros_(self.predict.weight)

    def forward(self, embedding: Tensor, examples: Tensor) -> Tensor:
        return functional.mse_loss(self.predict(embedding), self.wanted[self.rows[examples]].float())


def train(
    store: ExampleStore,
    classes: int,
    recipe: Recipe,
    teachers: Sequence[TeacherTargets],
    watch: Watch | None = None,
) -> Trained:
    network = untrained(recipe.learner, store, classes, recipe.seed)
    name = digest(recipe.learner, recipe.teachers, recipe.seed)
    _teach(network, store, teachers, recipe.learner, recipe.seed, name, watch)
    if recipe.head_penalty and (schedule := recipe.learner.schedule):
        _fit_ridge_head(network, store, schedule, recipe.head_penalty)
    example = torch.from_numpy(store.padded([int(store.lengths.argmax())])).float()
    return Trained(trace(network, example, INPUT, ["logits", "embedding"]), partial(logits_of, network))


@torch.inference_mode()
def logits_of(network: nn.Module, features: Floats) -> Floats:
    return network(torch.from_numpy(features)[None].to(next(network.parameters())))[0][0].cpu().numpy()


def targets_of(
    recipe: Recipe, store: ExampleStore, speech: Sequence[Speech], labels: Sequence[str]
) -> list[TeacherTargets]:
    """Return what each of the recipe's teachers makes of the examples."""
    return [
        targets_of_network(teacher, store, len(labels), recipe.seed + number)
        if teacher.schedule
        else targets_of_head(teacher, speech, labels, recipe, store.clip_indices)
        for number, teacher in enumerate(recipe.teachers)
    ]


def targets_of_network(teacher: Learner, store: ExampleStore, classes: int, seed: int) -> TeacherTargets:
    """Train the teacher, and have it hear every example."""
    name = digest(teacher, seed)

    def listen() -> tuple[Floats, Floats]:
        network = untrained(teacher, store, classes, seed)
        _teach(network, store, (), teacher, seed, name)
        return outputs(network, store, np.arange(len(store)))

    return kept_targets(listen, name, store)


def untrained(learner: Learner, store: ExampleStore, classes: int, seed: int, start: Weights | None = None) -> Network:
    torch.manual_seed(seed)
    network: Network = learner.build(store.width, classes)
    if start:
        network.load_state_dict(start)
    sample = np.concatenate([store[index] for index in range(0, len(store), -(-len(store) // _ADAPT_EXAMPLES))])
    network.adapt(torch.from_numpy(sample).float())
    return network


def _teach(
    network: Network,
    store: ExampleStore,
    teachers: Sequence[TeacherTargets],
    learner: Learner,
    seed: int,
    name: str,
    watch: Watch | None = None,
) -> None:
    """The checkpoint lies in the store's folder, and `name` stands for all else that it depends on."""
    schedule = learner.schedule
    assert schedule is not None
    torch.manual_seed(seed)
    imitators = [Imitator(network.embedding_size, teacher) for teacher in teachers]
    modules = nn.ModuleDict({"network": network, "imitators": nn.ModuleList(imitators)})
    scores, lacking = (part.to(DEVICE) for part in targets(store, network.classes, schedule, teachers))

    def loss(indices: NDArray[np.int64]) -> Tensor:
        parts = parts_of(store, indices)
        batches = [batch_of(store, part) for part in parts]
        embedding = torch.cat([network.embed(perturb(features, schedule), lengths) for features, lengths in batches])
        embedding, rows = network.standardise(embedding), torch.from_numpy(np.concatenate(parts)).to(DEVICE)
        value = functional.cross_entropy(network.head(embedding).masked_fill(lacking[rows], RULED_OUT), scores[rows])
        return value + schedule.imitation * sum(imitator(embedding, rows) for imitator in imitators)

    fit(
        modules,
        loss,
        examples=len(store),
        schedule=schedule,
        seed=seed,
        checkpoint=store.folder / f"network-{name}.pt",
        description=f"Training {learner.options.get('source', learner.classifier)}",
        watch=watch and (lambda step: watch(step, partial(logits_of, network))),
    )


def _fit_ridge_head(network: Network, store: ExampleStore, schedule: Schedule, penalty: float) -> None:
    rows = np.arange(0, len(store), -(-len(store) // _HEAD_EXAMPLES))
    embeddings = network.standardise(torch.from_numpy(outputs(network, store, rows)[1]).to(DEVICE).float()).cpu()
    scores, lacking = targets(store, network.classes, modest(schedule, network.classes), ())
    ordinary = torch.from_numpy(store.corpus_indices[rows] < 0)
    network.head[-1].load_state_dict(ridge_head(embeddings, scores[rows], lacking[rows], ordinary, penalty))


def outputs(network: Network, store: ExampleStore, rows: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Return the logits and the embedding of those examples."""
    both = inferred(lambda *batch: torch.cat([part.float() for part in network(*batch)], dim=1), store, rows).numpy()
    return both[:, : network.classes], both[:, network.classes :].astype(np.float16)


@torch.no_grad()
def inferred(run: Callable[[Tensor, Tensor], Tensor], store: ExampleStore, rows: NDArray[np.int64]) -> Tensor:
    """Return (rows, size) on the CPU: what `run` makes of their features and lengths."""
    order, results = np.argsort(store.lengths[rows], kind="stable"), []  # Batches of like length need no padding.
    with track("Embedding examples", len(rows)) as report, mixed_precision():
        for start in range(0, len(rows), _INFERENCE_BATCH):
            results.append(run(*batch_of(store, rows[order[start : start + _INFERENCE_BATCH]])).float().cpu())
            report(start)
    return torch.cat(results)[np.argsort(order)]


def parts_of(store: ExampleStore, indices: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """Split a batch into parts of like length."""
    lengths = store.lengths[indices]
    count = min(_PARTS, len(indices)) if lengths.min() < lengths.max() else 1
    return np.array_split(indices[np.argsort(lengths, kind="stable")], count)


def batch_of(store: ExampleStore, indices: NDArray[np.int64]) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(store.padded(indices)).to(DEVICE).float(), torch.from_numpy(store.lengths[indices]).to(
        DEVICE
    )
