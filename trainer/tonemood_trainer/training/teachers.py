"""What a teacher has to tell a network about its examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tonemood.arrays import Floats
from tonemood_trainer.classifiers import Learner, estimators
from tonemood_trainer.corpora.clip import ORDINARY
from tonemood_trainer.dataset.speech import Speech
from tonemood_trainer.dataset.windows import Windows
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.training.provenance import base_of

Weights: TypeAlias = Mapping[str, Any]

_COLUMNS = 256  # At a time: all of them in full precision would take gigabytes.


@dataclass(frozen=True)
class TeacherTargets:
    """A teacher's logits and embeddings, and the row of them that belongs to each example.

    `weights` are its own, where its student starts from them.
    """

    logits: Floats
    embeddings: Floats
    rows: NDArray[np.int64]
    weights: Weights | None = None

    def standardised(self) -> Tensor:
        """Return the embeddings in units of their spread, in half precision."""
        parts = []
        for part in torch.from_numpy(self.embeddings).split(_COLUMNS, dim=1):
            centred = part.float() - part.mean(dim=0, dtype=torch.float32)
            parts.append((centred / (centred.square().mean(dim=0).sqrt() + 1e-4)).half())
        return torch.cat(parts, dim=1)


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
