"""The teachers of an adaptive network: larger networks that are trained on the same groups, and finished models.

A network that is pruned first and taught by labels alone loses much of what carries over to strangers. One that is
pruned from a trained teacher, and held to that teacher's states, keeps it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from tonemood.model import Model
from tonemood.mood import NEUTRAL
from tonemood.reading import EMBEDDING, LOGITS
from tonemood.runtime import open_session
from tonemood_trainer.cache import cached, digest
from tonemood_trainer.classifiers import Learner
from tonemood_trainer.dataset.groups import Groups
from tonemood_trainer.dataset.speech import Speech
from tonemood_trainer.dataset.store import ExampleStore
from tonemood_trainer.export.tracing import trace
from tonemood_trainer.export.writing import INPUT, quantised
from tonemood_trainer.progress import track
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.training.adaptive import train_on_groups
from tonemood_trainer.training.teachers import TeacherTargets, targets_of_head

_SHRINKING = ("halve_before", "channels", "heads", "units")


def teachers_of(recipe: Recipe, data: Groups, speech: Sequence[Speech], labels: Sequence[str]) -> list[TeacherTargets]:
    """Return what each of the recipe's teachers makes of the examples, none of which it hears rough."""
    return [
        _taught_by(recipe, number, data, labels)
        if teacher.schedule
        else targets_of_head(teacher, speech, labels, recipe, data.store.clip_indices)
        for number, teacher in enumerate(recipe.teachers)
    ]


def heard_by(model: Model, store: ExampleStore, count: int) -> TeacherTargets:
    """Return a finished model's calibrated logits for the first examples, and its embedding."""
    heard = _heard(model.path.read_bytes, model.metadata.fingerprint, store, count)
    return replace(heard, logits=heard.logits / model.metadata.calibration.temperature)


def _taught_by(recipe: Recipe, number: int, data: Groups, labels: Sequence[str]) -> TeacherTargets:
    teacher, seed, store = recipe.teachers[number], recipe.seed + number, data.store
    own = replace(recipe, learner=teacher, teachers=(), follows=None, rough_share=0.0, seed=seed)
    network = train_on_groups(replace(data, rough=None), len(labels), labels.index(NEUTRAL), own, ())

    def graph() -> bytes:
        example = torch.from_numpy(store.padded([int(store.lengths.argmax())])).float()
        return quantised(trace(network, example, INPUT, [LOGITS, EMBEDDING])).SerializeToString()

    heard = _heard(graph, digest(teacher, seed), store, len(store))
    return replace(heard, weights=network.state_dict()) if not number and _is_whole(teacher, recipe.learner) else heard


def _is_whole(teacher: Learner, student: Learner) -> bool:
    """Whether the student is that Whisper, made smaller."""
    first, second = ({k: v for k, v in each.options.items() if k not in _SHRINKING} for each in (teacher, student))
    pruned = teacher.options.keys() & _SHRINKING[1:]
    return teacher.classifier == student.classifier == "whisper" and first == second and not pruned


def _heard(graph: Callable[[], bytes], name: str, store: ExampleStore, count: int) -> TeacherTargets:
    def write(path: Path) -> None:
        session, logits, embeddings = open_session(graph()), [], []
        with track("Listening as a teacher", count) as report:
            for row in range(count):
                scores, vector = session.run([LOGITS, EMBEDDING], {INPUT: store[row][None].astype(np.float32)})
                logits.append(scores[0])
                embeddings.append(vector[0].astype(np.float16))
                report(row)
        np.savez(path, logits=logits, embeddings=embeddings)

    with np.load(cached(store.folder / f"teacher-{name}-{count}.npz", write)) as saved:
        return TeacherTargets(saved["logits"], saved["embeddings"], np.arange(count))
