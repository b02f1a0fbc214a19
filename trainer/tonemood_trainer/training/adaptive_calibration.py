"""Calibrates an adaptive network on held-out speakers: who is who, and how far each head leans to neutral."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.sound import Sound
from tonemood.metadata import Identity, Metadata, sharpness
from tonemood.model import Model
from tonemood.mood import NEUTRAL
from tonemood.reading import Reading
from tonemood.speaker.scale import Scale
from tonemood.speaker.speaker import Speaker
from tonemood.speaker.voice import Voice
from tonemood_trainer.corpora.clip import ORDINARY, Clip
from tonemood_trainer.dataset.speech import Speech
from tonemood_trainer.training.calibration import fit_temperature

Heard: TypeAlias = Sequence[tuple[Clip, Reading]]

# These few were settled on corpora of strangers, which the held-out speakers of a training corpus are not.
_SHORT_S = 1.8
_THRESHOLD, _FOR_LABELS = 0.56, 6

_NEUTRAL_ALONE, _NEUTRAL_AFTER_LISTENING = 0.96, 0.93  # Shares of ordinary speech. New microphones get less.
_STRANGERS_KEPT_OUT = (0.83, 0.95)  # Shares of pairs of two people: in full, and in part.
_FOLLOWER_LEAN = 0.4  # In logits. With it, `nano` recalls held-out actors' neutral clips as well as `default`.
_LARGE_SOURCE = 100
_ROUNDS = 4
_HISTORY = 10
_FEWEST_PAIRS = 50


def calibrate_adaptive(model: Model, validation: Sequence[Speech], follows: str | None = None) -> Metadata:
    """Return the model's metadata, with all that `calibrate` did not fit.

    It leans to neutral a little more than the model that it `follows`. A small network knows the corpora's
    microphones by heart, so it seems to need less lean than it does on any other.
    """
    heard = [
        (item.clip, Reading.pooled([model.read(Sound(part)) for part in item.utterances()])) for item in validation
    ]
    leader = Model(follows).metadata.calibration if follows else None
    more = _FOLLOWER_LEAN * any(clip.corpus == ORDINARY for clip, _ in heard)
    least = leader.temperature * (sum(leader.bias) + more) if leader else -np.inf
    return calibrated(model.metadata, heard, least)


def calibrated(metadata: Metadata, heard: Heard, least_lean: float = -np.inf) -> Metadata:
    acted, ordinary = ([pair for pair in heard if (pair[0].corpus == ORDINARY) == side] for side in (False, True))
    metadata = replace(metadata, identity=fit_identity(acted, ordinary) or metadata.identity)
    return _calibrated_after_listening(_calibrated_alone(metadata, acted, ordinary, least_lean), acted, ordinary)


def _calibrated_alone(metadata: Metadata, acted: Heard, ordinary: Heard, least_lean: float) -> Metadata:
    """The lean comes first: a temperature that is fitted under the wrong one only flattens the scores."""
    plain, neutral = metadata.calibration, _neutral(metadata)
    sources = defaultdict(list)
    for clip, reading in ordinary:
        sources[clip.path.parent.name].append(reading.logits)
    # Short words are nearly all neutral, and would hide how whole sentences fare.
    parts = [[reading.logits for _, reading in ordinary], *(p for p in sources.values() if len(p) >= _LARGE_SOURCE)]
    lean = max(max((_lean(part, neutral, _NEUTRAL_ALONE) for part in parts if part), default=0.0), least_lean)
    temperature = _temperature(metadata, [(clip, reading, reading.logits + lean * neutral) for clip, reading in acted])
    usual = len(metadata.labels) >= _FOR_LABELS and plain.threshold < 1  # A model without skill has 1.
    calibration = replace(
        plain,
        temperature=temperature,
        bias=tuple(np.where(neutral, lean / temperature, 0).tolist()),
        threshold=_THRESHOLD if usual else plain.threshold,
        short_s=_SHORT_S,
    )
    return replace(metadata, calibration=calibration)


def _calibrated_after_listening(metadata: Metadata, acted: Heard, ordinary: Heard) -> Metadata:
    """The lean and the temperature also change what is learnt, so they are fitted in turn, a few times over."""
    neutral, metadata = _neutral(metadata), _with_spread(metadata, ordinary)
    assert metadata.adaptation is not None
    # Even with no ordinary speech to lean on, a voice that has not changed is never given an emotion.
    metadata = _with_head(metadata, lean=neutral * max(_lean([np.array(metadata.adaptation.bias)], neutral, 1), 0))

    def leaning(metadata: Metadata) -> Metadata:
        for _ in range(_ROUNDS):
            if logits := [logits for _, _, logits in _after_listening(metadata, ordinary)]:
                metadata = _with_head(metadata, lean=neutral * _lean(logits, neutral, _NEUTRAL_AFTER_LISTENING))
        return metadata

    for _ in range(2):
        metadata = leaning(metadata)
        if found := list(_after_listening(metadata, acted)):
            metadata = _with_head(metadata, scale=1 / _temperature(metadata, found))
    return leaning(metadata)


def _neutral(metadata: Metadata) -> Floats:
    return np.eye(len(metadata.labels))[metadata.labels.index(NEUTRAL)]


def _temperature(metadata: Metadata, judged: Sequence[tuple[Clip, Reading, Floats]]) -> float:
    truth = np.array([metadata.labels.index(clip.label) for clip, _, _ in judged])
    return fit_temperature(np.array([logits * _sharpness(reading) for _, reading, logits in judged]), truth)


def fit_identity(acted: Heard, ordinary: Heard) -> Identity | None:
    """Ordinary speakers say what a crowd is like. Actors share a microphone, as a household or a call does."""
    (own, others), strangers = _cosines(acted), _cosines(ordinary or acted)[1]
    if min(len(own), len(others), len(strangers)) < _FEWEST_PAIRS:
        return None
    shares = np.linspace(0, 1, 201)
    equal_error = shares[np.abs(np.quantile(own, shares) - np.quantile(others, 1 - shares)).argmin()]
    other, same = np.quantile(strangers, _STRANGERS_KEPT_OUT).tolist()
    return Identity(other=min(other, same - 0.01), same=same, change=float(np.quantile(own, equal_error)))


def _cosines(heard: Heard) -> tuple[Floats, Floats]:
    """Return those between a person's neutral and emotional clips, and those between two people's neutral ones."""
    identities = np.array([reading.identity for _, reading in heard])
    voices = np.unique([repr(clip.voice) for clip, _ in heard], return_inverse=True)[1]
    plain = np.array([clip.label == NEUTRAL for clip, _ in heard])
    cosines, same = (identities @ identities.T).clip(-0.98, 1), voices[:, None] == voices
    return cosines[same & plain & ~plain[:, None]], cosines[~same & plain & plain[:, None]]


def _sharpness(reading: Reading) -> float:
    return sharpness(reading.seconds, _SHORT_S)


def _after_listening(metadata: Metadata, heard: Heard) -> Iterator[tuple[Clip, Reading, Floats]]:
    """Yield each clip's calibrated logits, once a speaker has heard up to ten of that person's other neutral ones."""
    voices, rng = defaultdict(list), np.random.default_rng(0)
    for clip, reading in heard:
        voices[clip.voice].append((clip, reading))
    for clips in voices.values():
        for clip, reading in clips:
            usual = [other for source, other in clips if source.label == NEUTRAL and other is not reading]
            if len(usual) > 1:
                speaker = Speaker(metadata)
                for index in rng.permutation(len(usual))[:_HISTORY]:
                    speaker.judge(usual[index], learn=True)
                scores = np.array([*speaker.judge(reading, learn=False).scores.values()])
                yield clip, reading, np.log(scores + 1e-300) / _sharpness(reading)


def _lean(rows: Sequence[Floats], neutral: Floats, share: float) -> float:
    """Return what to add to neutral's logit so that this share of the clips comes out neutral."""
    logits = np.array(rows)
    return float(np.quantile(logits[:, neutral == 0].max(axis=1) - logits @ neutral, share))


def _with_head(metadata: Metadata, *, scale: float = 1.0, lean: Floats | float = 0.0) -> Metadata:
    head = metadata.adaptation
    assert head is not None
    weights, bias = scale * np.array(head.weights), scale * np.array(head.bias) + lean
    scaled = replace(head, weights=tuple(map(tuple, weights.tolist())), bias=tuple(bias.tolist()))
    return replace(metadata, adaptation=replace(scaled, spread=scale * head.spread))


def _with_spread(metadata: Metadata, ordinary: Heard) -> Metadata:
    """Measure how far an ordinary speaker's utterance lies from their next, for the median speaker."""
    assert metadata.adaptation is not None
    scale, voices = Scale(replace(metadata, adaptation=replace(metadata.adaptation, spread=1.0))), defaultdict(list)
    for clip, reading in ordinary:
        voices[clip.voice].append(reading)
    spreads = [
        np.mean([scale.distance(first, Voice.of(second)) or 0 for first, second in pairwise(readings)]) / 2**0.5
        for readings in voices.values()
        if len(readings) > 1
    ]
    return replace(metadata, adaptation=replace(metadata.adaptation, spread=float(np.median(spreads or [0]))))
