"""The scores that a network is asked to give each example."""

import torch
from torch import Tensor
from torch.nn import functional

from tonemood_trainer.bank import Bank
from tonemood_trainer.schedule import Schedule


def targets(bank: Bank, classes: int, schedule: Schedule, taught: Tensor | None) -> tuple[Tensor, Tensor]:
    """Return (examples, classes) scores, and which classes each example's corpus lacks.

    Both keep a network from answering by the sound of a corpus. Ordinary speech is held to a modest score from
    above as well as from below. A label that a corpus lacks is no rival there, or its microphone would rule it out.
    """
    sources = torch.from_numpy(bank.sources)
    labelled = functional.one_hot(torch.from_numpy(bank.targets), classes).float()
    scores = labelled * (1 - schedule.label_smoothing) + schedule.label_smoothing / classes
    if taught is not None:
        scores = scores.lerp(taught, schedule.distillation)
    ordinary = sources < 0
    scores[ordinary] = torch.where(
        labelled[ordinary] > 0, schedule.ordinary_target, (1 - schedule.ordinary_target) / (classes - 1)
    )
    lacking = torch.zeros_like(scores, dtype=torch.bool)
    for source in sources[~ordinary].unique():
        present = labelled[sources == source].any(dim=0)
        if present.sum() > 1:  # A corpus of one label has nothing else to be told from.
            lacking[sources == source] = ~present
    return functional.normalize(scores * ~lacking, p=1), lacking
