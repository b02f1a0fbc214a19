"""The teachers of an adaptive network: larger networks that are trained on the same groups, and finished models.

A network that is pruned first and taught by labels alone loses much of what carries over to strangers. One that is
pruned from a trained teacher, and held to that teacher's states, keeps it.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from joblib import cpu_count

from tonemood.arrays import Floats
from tonemood.model import Model
from tonemood.mood import NEUTRAL
from tonemood.reading import EMBEDDING, IDENTITY, LOGITS
from tonemood.runtime import open_session
from tonemood_trainer.cache import digest
from tonemood_trainer.classifiers import Learner
from tonemood_trainer.dataset.extractors import STATES
from tonemood_trainer.dataset.groups import Groups
from tonemood_trainer.dataset.speech import Speech
from tonemood_trainer.dataset.store import ExampleStore
from tonemood_trainer.export.compacting import quantised
from tonemood_trainer.export.tracing import trace
from tonemood_trainer.export.writing import INPUT
from tonemood_trainer.networks.loop import DEVICE
from tonemood_trainer.networks.network import Network
from tonemood_trainer.progress import track
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.training.adaptive import train_on_groups
from tonemood_trainer.training.network import outputs
from tonemood_trainer.training.teachers import TeacherTargets, kept_targets, targets_of_head

_SHRINKING = ("halve_before", "channels", "heads", "units")


def teachers_of(recipe: Recipe, data: Groups, speech: Sequence[Speech], labels: Sequence[str]) -> list[TeacherTargets]:
    """Return what each of the recipe's teachers makes of the examples, none of which it hears rough."""
    return [
        _taught_by(recipe, number, data, labels)
        if teacher.schedule
        else targets_of_head(teacher, speech, labels, recipe, data.store.clip_indices)
        for number, teacher in enumerate(recipe.teachers)
    ]


class Heard(NamedTuple):
    """A finished model's outputs, a row for each example. The logits are calibrated."""

    logits: Floats
    tones: Floats
    identities: Floats
    states: Floats


def heard_by(model: Model, store: ExampleStore, count: int) -> Heard:
    """Have it hear the first examples."""
    names = EMBEDDING, IDENTITY, STATES
    listen = partial(_run_graph, model.path.read_bytes(), names, store, count)
    heard = kept_targets(listen, digest(model.metadata.fingerprint, names, count), store)
    vectors = np.hsplit(heard.embeddings, np.cumsum(model.metadata.sizes[1:]))
    return Heard(heard.logits / model.metadata.calibration.temperature, *vectors)


def lessons_of(model: Model, heard: Heard) -> list[TeacherTargets]:
    """A finished model gives three lessons: its embedding, its states, and the verdict of both its heads."""
    assert model.metadata.adaptation is not None
    logits, tones, _, states = heard
    verdict = np.hstack([logits, tones @ np.array(model.metadata.adaptation.weights, np.float32).T])
    return [TeacherTargets(logits, lesson, np.arange(len(logits))) for lesson in (tones, states, verdict)]


def _taught_by(recipe: Recipe, number: int, data: Groups, labels: Sequence[str]) -> TeacherTargets:
    teacher, seed, store = recipe.teachers[number], recipe.seed + number, data.store
    own = replace(recipe, learner=teacher, teachers=(), follows=None, rough_share=0.0, seed=seed)
    network = train_on_groups(replace(data, rough=None), len(labels), labels.index(NEUTRAL), own, ())
    heard = kept_targets(partial(_run_network, network, store), f"{digest(teacher, seed)}-{len(store)}", store)
    return replace(heard, weights=network.state_dict()) if not number and _is_whole(teacher, recipe.learner) else heard


def _is_whole(teacher: Learner, student: Learner) -> bool:
    """Whether the student is that Whisper, made smaller."""
    first, second = ({k: v for k, v in each.options.items() if k not in _SHRINKING} for each in (teacher, student))
    pruned = teacher.options.keys() & _SHRINKING[1:]
    return teacher.classifier == student.classifier == "whisper" and first == second and not pruned


def _run_network(network: Network, store: ExampleStore) -> tuple[Floats, Floats]:
    """A CPU is several times as fast on an int8 graph."""
    if DEVICE.type != "cpu":
        return outputs(network, store, np.arange(len(store)))
    example = torch.from_numpy(store.padded([int(store.lengths.argmax())])).float()
    graph = quantised(trace(network, example, INPUT, [LOGITS, EMBEDDING]))
    return _run_graph(graph.SerializeToString(), (EMBEDDING,), store, len(store))


def _run_graph(graph: bytes, names: Sequence[str], store: ExampleStore, count: int) -> tuple[Floats, Floats]:
    """Return the logits of the first examples, and the outputs of these names side by side."""
    session, heard = open_session(graph), []

    def hear(row: int) -> tuple[Floats, Floats]:
        scores, *vectors = session.run([LOGITS, *names], {INPUT: store[row][None].astype(np.float32)})
        return scores[0], np.hstack(vectors)[0].astype(np.float16)

    with track("Listening as a teacher", count) as report, ThreadPoolExecutor(cpu_count()) as pool:
        for pair in pool.map(hear, range(count)):
            heard.append(pair)
            report(len(heard))
    logits, embeddings = map(np.array, zip(*heard, strict=True))
    return logits, embeddings
