"""The scores that a network is asked to give each example."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from tonemood_trainer.dataset.store import ExampleStore
from tonemood_trainer.networks.schedule import Schedule
from tonemood_trainer.training.teachers import TeacherTargets

RULED_OUT = -30.0
"""The logit that stands in for a label that is no rival."""


def modest(schedule: Schedule, classes: int) -> Schedule:
    """Return it with the low score for ordinary speech that a final head is fitted to."""
    return replace(schedule, ordinary_target=max(0.5, 1.5 / classes))  # Of two labels, a half is no lead.


def targets(
    store: ExampleStore, classes: int, schedule: Schedule, teachers: Sequence[TeacherTargets]
) -> tuple[Tensor, Tensor]:
    """Return (examples, classes) scores, and which classes each example's corpus lacks.

    Both keep a network from answering by the sound of a corpus. Ordinary speech is held to a modest score from
    above as well as from below. A label that a corpus lacks is no rival there, or its microphone would rule it out.
    """
    corpus_indices = torch.from_numpy(store.corpus_indices)
    labelled = functional.one_hot(torch.from_numpy(store.targets), classes).float()
    scores = labelled * (1 - schedule.label_smoothing) + schedule.label_smoothing / classes
    if teachers:
        taught = [torch.from_numpy(teacher.logits[teacher.rows]).float().softmax(dim=1) for teacher in teachers]
        scores = scores.lerp(torch.stack(taught).mean(dim=0), schedule.distillation)
    ordinary = corpus_indices < 0
    scores[ordinary] = torch.where(
        labelled[ordinary] > 0, schedule.ordinary_target, (1 - schedule.ordinary_target) / (classes - 1)
    )
    lacking = torch.zeros_like(scores, dtype=torch.bool)
    present = {
        source: labelled[corpus_indices == source].any(dim=0) for source in corpus_indices[~ordinary].unique().tolist()
    }
    # Labels must be rivals somewhere: in a corpus that has them all, and in one that has a single label.
    if any(labels.all() for labels in present.values()):
        for source, labels in present.items():
            lacking[corpus_indices == source] = ~labels & (labels.sum() > 1)
    return functional.normalize(scores * ~lacking, p=1), lacking
