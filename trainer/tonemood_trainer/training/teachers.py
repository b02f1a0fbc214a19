"""What a teacher has to tell a network about its examples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tonemood.arrays import Floats
from tonemood_trainer.cache import cached
from tonemood_trainer.classifiers import Learner, estimators
from tonemood_trainer.corpora.clip import ORDINARY
from tonemood_trainer.dataset.speech import Speech
from tonemood_trainer.dataset.store import ExampleStore
from tonemood_trainer.dataset.windows import Windows
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.training.provenance import base_of

Weights: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class TeacherTargets:
    """A teacher's logits and embeddings, and the row of them that belongs to each example.

    `weights` are its own, where its student starts from them.
    """

    logits: Floats
    embeddings: Floats
    rows: NDArray[np.int64]
    weights: Weights | None = None


def kept_targets(listen: Callable[[], tuple[Floats, Floats]], name: str, store: ExampleStore) -> TeacherTargets:
    """`listen` gives the logits and embeddings of the first examples. They are kept beside those, under `name`."""

    def write(path: Path) -> None:
        logits, embeddings = listen()
        np.savez(path, logits=logits, embeddings=embeddings)

    with np.load(cached(store.folder / f"teacher-{name}.npz", write)) as saved:
        return TeacherTargets(logits := saved["logits"], saved["embeddings"], np.arange(len(logits)))


def targets_of_head(
    teacher: Learner, speech: Sequence[Speech], labels: Sequence[str], recipe: Recipe, clip_indices: NDArray[np.int64]
) -> TeacherTargets:
    """A head hears each clip once, clean, which is cheap and teaches its student to hear through the augmentation.

    It does not learn from ordinary speech, or it would hand on the habit of answering by microphone.
    """
    base, windows = base_of(teacher), Windows(speech, recipe.window_s)
    assert base is not None
    embeddings = windows.pooled(np.array(windows.features(base))[:, base.part(base.widest)]).astype(np.float32)
    truth = np.array([labels.index(item.clip.label) for item in speech])
    acted = np.array([item.clip.corpus != ORDINARY for item in speech])
    used = acted | ~np.isin(truth, truth[acted])
    head = estimators.train(list(embeddings[used]), truth[used], len(labels), teacher, recipe.seed)
    return TeacherTargets(head.logits(list(embeddings)), embeddings, clip_indices)
