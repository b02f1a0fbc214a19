"""Builds the speech check's ONNX file."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from tonemood.errors import TonemoodError
from tonemood.features.mel import BANDS
from tonemood.runtime import open_session
from tonemood.speech.segmenter import SHORTEST_STEPS
from tonemood.storage import replacing
from tonemood_trainer.augment.surroundings import Surroundings
from tonemood_trainer.cache import digest
from tonemood_trainer.corpora.clip import ORDINARY, Clip
from tonemood_trainer.corpora.ordinary import WORDS
from tonemood_trainer.corpora.samples import decoded
from tonemood_trainer.dataset.store import ExampleStore
from tonemood_trainer.export.compacting import folded
from tonemood_trainer.export.tracing import trace
from tonemood_trainer.networks.loop import DEVICE, fit
from tonemood_trainer.networks.schedule import Schedule
from tonemood_trainer.parallel import parallel_map
from tonemood_trainer.speech_check.network import Deployed, SpeechCheckNetwork
from tonemood_trainer.speech_check.scenes import SILENCE, Scenes

_STRETCHES = 3  # The most that a scene holds.
_SURE_LOGIT = 1.5


def train_speech_check(
    clips: Sequence[Clip],
    surroundings: Surroundings,
    *,
    scenes: int,
    steps: int,
    seed: int,
    work: Path,
    out: Path,
) -> None:
    by_corpus: dict[str, list[Path]] = {}
    words = []
    for clip, path in zip(clips, parallel_map(decoded, [clip.path for clip in clips], "Decoding"), strict=True):
        if clip.corpus == ORDINARY and clip.path.parent.name == WORDS:
            words.append(path)
        else:
            by_corpus.setdefault(clip.corpus, []).append(path)
    corpora = tuple(map(tuple, by_corpus.values())) or (tuple(words),)
    weights = np.sqrt([len(paths) for paths in corpora])
    make = Scenes(corpora, tuple(weights / weights.sum()), tuple(words), surroundings, seed)
    store = ExampleStore(work / digest(make, scenes), scenes, make)
    noises = np.flatnonzero(~store.targets.any(axis=1))
    torch.manual_seed(seed)
    network = SpeechCheckNetwork()

    def loss(indices: NDArray[np.int64]) -> torch.Tensor:
        logits = network(_varied(store, indices, noises).to(DEVICE))
        marks = torch.from_numpy(store.targets[indices]).to(logits)
        return functional.binary_cross_entropy_with_logits(logits, marks) + _utterance_loss(logits, marks)

    schedule = Schedule(steps=steps, batch=32, rate=5e-3)
    checkpoint = store.folder / f"{digest(schedule)}.pt"
    fit(
        network,
        loss,
        examples=scenes,
        schedule=schedule,
        seed=seed,
        checkpoint=checkpoint,
        description="Training",
    )

    deployed = Deployed(network)
    graph = folded(trace(deployed, torch.rand(1, 200, BANDS), "mel", ["speech"])).SerializeToString()
    session = open_session(graph)
    for frames in (4, 60, 160):
        mel = np.exp(store.padded([0])[:, -frames:].astype(np.float32))
        if not np.allclose(session.run(None, {"mel": mel})[0], deployed(torch.from_numpy(mel)).detach(), atol=1e-3):
            raise TonemoodError(f"The exported speech check differs from its source on {frames} frames.")
    with replacing(out) as partial:
        partial.write_bytes(graph)


def _utterance_loss(logits: torch.Tensor, marks: torch.Tensor) -> torch.Tensor:
    """A few sure steps make an utterance. So each stretch of speech needs them, and a scene without any must not."""
    false_alarms = functional.softplus(logits.topk(SHORTEST_STEPS, dim=1).values) * (1 - marks.amax(1, keepdim=True))
    numbers = (marks.diff(dim=1, prepend=0 * marks[:, :1]) > 0).cumsum(dim=1) * marks
    stretches = numbers[:, None] == torch.arange(1, _STRETCHES + 1).to(numbers)[:, None]
    surest = logits[:, None].where(stretches, -1e3).topk(SHORTEST_STEPS, dim=2).values
    misses = functional.softplus(_SURE_LOGIT - surest) * (stretches.sum(dim=2, keepdim=True) > SHORTEST_STEPS)
    return 0.1 * (false_alarms.mean() + misses.mean(dim=2).sum(dim=1).mean())


def _varied(store: ExampleStore, indices: NDArray[np.int64], noises: NDArray[np.int64]) -> torch.Tensor:
    """Return stored scenes through another equaliser, a quarter of them over a second noise.

    Powers add, so this costs a small part of what a new scene would.
    """
    scenes = torch.from_numpy(store.padded(indices)).float()
    if len(noises) and (count := len(scenes) // 4):
        under = torch.from_numpy(store.padded(noises[torch.randint(len(noises), (count,)).numpy()])).float()
        # From 9 to 39 dB below, by the peaks.
        under += (scenes[:count].amax((1, 2)) - under.amax((1, 2)) - 2 - 7 * torch.rand(count))[:, None, None]
        scenes[:count] = torch.logaddexp(scenes[:count], under)
    curves = functional.interpolate(0.6 * torch.randn(len(scenes), 1, 9), BANDS, mode="linear", align_corners=True)
    # Digital silence stays as it is.
    return torch.where(scenes > math.log(SILENCE) + 1, scenes + curves, scenes)
