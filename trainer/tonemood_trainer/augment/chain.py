"""The path from a mouth to a sound card, drawn at random."""

from dataclasses import asdict, dataclass

import numpy as np
from numpy.random import Generator

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.errors import check_range
from tonemood_trainer.augment import effects, synthetic
from tonemood_trainer.augment.surroundings import Surroundings, pick


@dataclass(frozen=True)
class Augmentation:
    """`speed` and `tempo` are the largest relative changes. The rest, but for levels in dB, are probabilities."""

    speed: float = 0.12
    tempo: float = 0.12
    crop: float = 0.3
    suppression: float = 0.3
    room: float = 0.4
    noise: float = 0.55
    lowest_snr_db: float = 3.0
    highest_snr_db: float = 35.0
    equaliser_db: float = 3.5
    saturation: float = 0.06
    telephone: float = 0.12
    reversal: float = 0.0
    polarity: float = 0.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            low, high = (-20, 100) if "snr" in name else (0, 20) if name.endswith("_db") else (0, 1)
            check_range(name, value, low, high)


def random_factor(largest_change: float, rng: Generator) -> float:
    return float((1 + largest_change) ** rng.uniform(-1, 1))


def random_room(samples: Floats, surroundings: Surroundings, rng: Generator) -> Floats:
    """A recorded room, resized and at another distance; or, without any, decaying noise."""
    if surroundings.rooms and rng.random() < 0.85:
        response = effects.change_speed(pick(surroundings.rooms, rng)[: SAMPLE_RATE * 3 // 4], random_factor(0.25, rng))
        if rng.random() < 0.5:
            response[np.argmax(np.abs(response)) + 40 :] *= rng.uniform(0.15, 1)
    else:
        time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
        tail = rng.normal(size=len(time)) * np.exp(-6.9 * time / rng.uniform(0.1, 0.8))
        response = (tail / np.sqrt((tail**2).sum()) * rng.uniform(0.2, 2)).astype(np.float32)
        response[0] = 1
    return effects.reverberate(samples, response)


def random_noise(
    length: int, surroundings: Surroundings, rng: Generator, *, synthetic_share: float, vocal_share: float
) -> Floats:
    if not surroundings.noises or rng.random() < synthetic_share:
        return synthetic.SOUNDS[rng.integers(len(synthetic.SOUNDS))](length, rng)
    vocal = surroundings.vocal_noises and rng.random() < vocal_share
    speed = random_factor(0.35, rng)
    recording = pick(surroundings.vocal_noises if vocal else surroundings.noises, rng)
    return effects.change_speed(effects.excerpt(recording, int(length * speed * 1.02) + 16, rng), speed)[:length]


def random_microphone(samples: Floats, settings: Augmentation, rng: Generator) -> Floats:
    if settings.equaliser_db and rng.random() < 0.85:
        samples = effects.equalise(samples, rng, settings.equaliser_db)
    if rng.random() < settings.saturation:
        samples = effects.saturate(samples, rng.uniform(1, 4))
    if rng.random() < settings.telephone:
        samples = effects.telephone(samples, band_limited=rng.random() < 0.4)
    return samples


def random_flips(samples: Floats, settings: Augmentation, rng: Generator) -> Floats:
    """Backwards, or upside down, which only features of the waveform itself can tell."""
    if settings.reversal and rng.random() < settings.reversal:
        samples = samples[::-1].copy()
    return -samples if settings.polarity and rng.random() < settings.polarity else samples


def augment(samples: Floats, settings: Augmentation, surroundings: Surroundings, rng: Generator) -> Floats:
    """Return the speech as it might be heard elsewhere, at about the same length and with the same timing."""
    if rng.random() < settings.suppression:
        samples = effects.suppress_noise(samples, rng)
    if rng.random() < settings.room:
        samples = random_room(samples, surroundings, rng)
    if rng.random() < settings.noise:
        noise = random_noise(len(samples), surroundings, rng, synthetic_share=0.25, vocal_share=0.05)
        # The power spends more draws on the low ratios, which are the hard ones.
        span_db = settings.highest_snr_db - settings.lowest_snr_db
        samples = effects.add_noise(samples, noise, settings.lowest_snr_db + span_db * rng.random() ** 1.5)
    return random_microphone(samples, settings, rng)
