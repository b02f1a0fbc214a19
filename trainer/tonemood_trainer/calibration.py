"""Fits a model's temperature, its threshold of doubt and its neutral voice, on speakers it did not learn from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from tonemood.arrays import Floats
from tonemood.features.sound import Sound
from tonemood.metadata import Calibration, Predecessor
from tonemood.model import Model
from tonemood.mood import NEUTRAL
from tonemood.profile import centred
from tonemood_trainer.augment.surroundings import Surroundings
from tonemood_trainer.corpora.clip import ORDINARY
from tonemood_trainer.speech import Speech

_WANTED_PRECISION = 0.9
_LEAST_COVERAGE = 0.62
_PROFILE_WEIGHT = 0.7


def calibrate(
    model: Model, validation: Sequence[Speech], surroundings: Surroundings, earlier: Model | None = None
) -> Calibration:
    """The temperature also sees each clip in a noisy room, where there are surroundings to make one.

    The model will accept the voice profiles that `earlier` accepts.
    """
    labels = model.metadata.labels
    speech = [item for item in validation if item.clip.corpus != ORDINARY]
    truth = np.array([labels.index(item.clip.label) for item in speech])
    clean = np.array([_logits(model, item.utterances()) for item in speech])
    heard = [clean]
    if surroundings.rooms:
        rng = np.random.default_rng(0)
        heard.append(
            np.array(
                [_logits(model, [surroundings.noisy_room(part, rng) for part in item.utterances()]) for item in speech]
            )
        )
    temperature = fit_temperature(np.concatenate(heard), np.tile(truth, len(heard)))
    scores = softmax(clean / temperature, axis=1)
    neutral = clean[[item.clip.label == NEUTRAL for item in speech]]
    calibration = Calibration(
        temperature=temperature,
        threshold=fit_threshold(scores.max(axis=1), scores.argmax(axis=1) == truth),
        neutral_logits=tuple(centred(neutral.mean(axis=0)).tolist()) if len(neutral) else (),
        profile_weight=_PROFILE_WEIGHT,
    )
    if earlier is None or not len(neutral):
        return calibration
    return replace(calibration, predecessors=_predecessors(model, calibration, earlier, validation))


def _predecessors(
    model: Model, calibration: Calibration, earlier: Model, validation: Sequence[Speech]
) -> dict[str, Predecessor]:
    """Weigh old profiles by how well the shifts that they give predict the new ones, over the held-out voices."""
    voices = defaultdict(list)
    for item in validation:
        if item.clip.label == NEUTRAL:
            voices[item.clip.voice].append(item.utterances())

    def shifts(build: Model, settings: Calibration) -> Floats:
        means = np.array([np.mean([_logits(build, clip) for clip in clips], axis=0) for clips in voices.values()])
        return settings.profile_weight * (settings.neutral_logits - centred(means)).ravel()

    before = earlier.metadata.calibration
    old, new = shifts(earlier, before), shifts(model, calibration)
    # Where few voices were held out, this leans towards moving the scores as the earlier build did.
    slope = float((old @ new + calibration.temperature / before.temperature) / (old @ old + 1))
    builds = {
        **before.predecessors,
        earlier.metadata.fingerprint: Predecessor(before.neutral_logits, before.profile_weight),
    }
    return {
        fingerprint: replace(build, profile_weight=min(max(slope * build.profile_weight, 0), 2))
        for fingerprint, build in builds.items()
    }


def fit_temperature(logits: Floats, truth: NDArray[np.int64]) -> float:
    """Minimise the cross-entropy, with the labels weighted evenly.

    Targets are smoothed by one clip's worth, so that a few clips without an error do not teach certainty.
    """
    counts = Counter(truth.tolist())
    weights = np.array([1 / counts[label] for label in truth])
    doubt = 1 / (len(truth) + 2)
    targets = np.eye(logits.shape[1])[truth] * (1 - doubt) + doubt / logits.shape[1]

    def cost(log_temperature: float) -> float:
        return -weights @ (targets * log_softmax(logits / np.exp(log_temperature), axis=1)).sum(axis=1)

    return float(np.exp(minimize_scalar(cost, bounds=(-2, 3), method="bounded").x))


def fit_threshold(confidence: Floats, right: NDArray[np.bool_]) -> float:
    """Return the lowest confidence above which 90% are right, unless that keeps under 62%; at least 0.5."""
    order = np.argsort(-confidence)
    kept = np.arange(1, len(order) + 1)
    acceptable = (np.cumsum(right[order]) >= _WANTED_PRECISION * kept) | (kept <= np.ceil(_LEAST_COVERAGE * len(order)))
    last = np.flatnonzero(acceptable)[-1]
    return 0.5 if last == len(order) - 1 else max(float(confidence[order[last]]), 0.5)


def _logits(model: Model, utterances: Sequence[Floats]) -> Floats:
    logits = [model.logits(Sound(samples)) for samples in utterances]
    return np.average(logits, axis=0, weights=[len(samples) for samples in utterances])
