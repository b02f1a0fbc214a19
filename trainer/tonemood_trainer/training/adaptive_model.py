"""From speech to an adaptive network's graph: groups, teachers, training, and the heads that are exported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor

from tonemood.errors import TonemoodError
from tonemood.metadata import Adaptation
from tonemood.model import Model
from tonemood.mood import NEUTRAL
from tonemood.reading import EMBEDDING, IDENTITY, LOGITS
from tonemood_trainer.augment.surroundings import Surroundings
from tonemood_trainer.cache import digest
from tonemood_trainer.dataset.extractors import STATES
from tonemood_trainer.dataset.groups import BLOCK, Groups, make_groups
from tonemood_trainer.dataset.speech import Speech
from tonemood_trainer.export import graphs
from tonemood_trainer.export.tracing import trace
from tonemood_trainer.export.writing import INPUT
from tonemood_trainer.networks.adaptive import EMBEDDING_SIZE, Projected
from tonemood_trainer.networks.network import Network
from tonemood_trainer.networks.voiceprint import IDENTITY_SIZE
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.training.adaptive import train_on_groups
from tonemood_trainer.training.adaptive_heads import Heads, following, tone_space
from tonemood_trainer.training.adaptive_teachers import Heard, heard_by, lessons_of, teachers_of
from tonemood_trainer.training.network import Trained, inferred, logits_of
from tonemood_trainer.training.voiceprint import imitate_voiceprint, train_voiceprint

_MOST_VOICEPRINT_STEPS = 4000


@dataclass(frozen=True)
class TrainedAdaptive(Trained):
    """Its head for judging against a usual voice is not yet calibrated."""

    adaptation: Adaptation


def train_adaptive(
    speech: Sequence[Speech],
    labels: Sequence[str],
    recipe: Recipe,
    surroundings: Surroundings,
    work: Path,
    earlier: Model | None = None,
) -> TrainedAdaptive:
    """It shares its voice profiles with the model that the recipe `follows`, or else with the `earlier` one."""
    followed = Model(recipe.follows) if recipe.follows else None
    if followed and not (_can_lead(followed, recipe) and followed.metadata.labels == tuple(labels)):
        raise TonemoodError(f"{recipe.follows} is no adaptive network with these labels and features. Follow another.")
    data = make_groups(speech, labels, recipe, surroundings, work)
    teachers, heard = teachers_of(recipe, data, speech, labels), None
    if followed:
        heard = heard_by(followed, data.store, len(data.store))
        teachers += lessons_of(followed, heard)
        recipe = replace(recipe, follows=followed.metadata.fingerprint)  # A checkpoint holds for one build only.
    network = train_on_groups(data, len(labels), labels.index(NEUTRAL), recipe, teachers)
    leader = followed or (earlier if earlier and _can_lead(earlier, recipe) else None)
    identity = graphs.renamed(_identity_graph(data, recipe, leader, heard), "who", {INPUT: INPUT, IDENTITY: IDENTITY})
    return finished(network, identity, data, labels, recipe, leader, heard)


def _identity_graph(data: Groups, recipe: Recipe, leader: Model | None, heard: Heard | None) -> onnx.ModelProto:
    """So that both name a speaker alike, a follower imitates its leader's branch, and a new build takes it over."""
    assert recipe.learner.schedule is not None
    store, steps = data.store, recipe.learner.schedule.steps_over(len(data.store) // BLOCK)
    if not leader:
        branch = train_voiceprint(data, min(steps, _MOST_VOICEPRINT_STEPS), recipe.seed)
    elif heard:
        branch = imitate_voiceprint(store, heard.identities, steps, recipe.seed)
    else:
        return onnx.utils.Extractor(onnx.load(leader.path)).extract_model([INPUT], [IDENTITY])
    return trace(branch, torch.rand(1, 200, store.width), INPUT, [IDENTITY])


def finished(
    encoder: Network,
    identity: onnx.ModelProto,
    data: Groups,
    labels: Sequence[str],
    recipe: Recipe,
    leader: Model | None,
    heard: Heard | None,
) -> TrainedAdaptive:
    """Fit the heads, in the `leader`'s space if there is one, and trace the graph. A follower has `heard` it."""
    store, network, heads = data.store, Projected(encoder), Heads(data, labels, recipe)
    states = inferred(network.states, store, np.arange(heads.count))
    differences = heads.changes(states)
    led = heard or (leader and heard_by(leader, store, heads.count))
    if led:
        tone = _predicting(states, torch.from_numpy(led.tones[: heads.count]).float())
    else:
        rows = tone_space(differences, heads.neutral, heads.against(differences)[0])
        tone = {"weight": rows, "bias": -rows @ states.mean(dim=0)}
    if heard and leader and leader.metadata.adaptation:
        # The larger model's heads carry over to strangers better than any that these states would give.
        logits = torch.from_numpy(heard.logits[: heads.count]).float() * leader.metadata.calibration.temperature
        alone, adaptation = _predicting(states, logits), leader.metadata.adaptation
    else:
        alone = heads.alone(states)
        # The penalty is on the weights as the states see them, whatever the embedding's scale.
        restore = torch.linalg.pinv(tone["weight"])
        weights, bias = heads.against(differences @ tone["weight"].T @ restore.T)
        space = leader.metadata.space if leader else digest(tone["weight"].numpy().tobytes())
        adaptation = Adaptation(space, tuple(map(tuple, (weights @ restore).tolist())), tuple(bias.tolist()))
    network.cpu().network.head[-1].load_state_dict(alone)
    network.project.load_state_dict(tone)

    example = torch.from_numpy(store.padded([int(store.lengths.argmax())])).float()
    tone_graph = trace(network, example, INPUT, [LOGITS, EMBEDDING, STATES])
    graph = _with_sizes(graphs.joined([tone_graph, identity], [LOGITS, EMBEDDING, IDENTITY, STATES]))
    return TrainedAdaptive(graph, partial(logits_of, network), adaptation)


def _predicting(states: Tensor, wanted: Tensor) -> dict[str, Tensor]:
    weight = following(states - states.mean(dim=0), wanted)
    return {"weight": weight, "bias": wanted.mean(dim=0) - weight @ states.mean(dim=0)}


def _with_sizes(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Tracing leaves these open, and the SDK would have to run the graph to learn them."""
    for output, size in zip(graph.graph.output[1:], (EMBEDDING_SIZE, IDENTITY_SIZE), strict=False):
        output.CopyFrom(onnx.helper.make_tensor_value_info(output.name, onnx.TensorProto.FLOAT, [1, size]))
    return graph


def _can_lead(model: Model, recipe: Recipe) -> bool:
    metadata = model.metadata
    fits = metadata.sizes[1:] == (EMBEDDING_SIZE, IDENTITY_SIZE) and metadata.inputs == {INPUT: recipe.front_end}
    return fits and metadata.adaptation is not None
