"""Times a recognizer, for `tonemood info --benchmark` and for the project's own benchmark."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.recognizer import Recognizer

CHUNK_S = 0.02
HOST_WAIT_S = 0.2
"""The silence that a quick host hears out before it ends a turn."""


@dataclass(frozen=True)
class Timer:
    """Audio is mono float32 at 16 kHz. Live audio is fed as 16-bit PCM in chunks of 20 ms, without waiting."""

    recognizer: Recognizer
    clock: Callable[[], float] = time.perf_counter

    def seconds(self, action: Callable[..., object], *arguments: object) -> float:
        start = self.clock()
        action(*arguments)
        return self.clock() - start

    def classify_s(self, clips: Sequence[Floats]) -> float:
        """Return the median over the clips."""
        return float(np.median([self.seconds(self.recognizer.classify, clip, SAMPLE_RATE) for clip in clips]))

    def turn_end_s(self, clips: Sequence[Floats]) -> float:
        """Return the median time that `end` takes after a clip."""
        turn, taken = self.recognizer.turn(SAMPLE_RATE), []
        for clip in clips:
            for chunk in chunks(clip):
                turn.feed(chunk)
            taken.append(self.seconds(turn.end))
        return float(np.median(taken))

    def load(self, feed: Callable[[bytes], object], audio: Floats) -> float:
        """Return the time that a stream's or a turn's `feed` takes, over the audio's length."""
        return self.seconds(list, map(feed, chunks(audio))) * SAMPLE_RATE / len(audio)


def chunks(audio: Floats) -> list[bytes]:
    pcm, size = (audio.clip(-1, 1) * 32767).astype("<i2"), round(CHUNK_S * SAMPLE_RATE)
    return [pcm[start : start + size].tobytes() for start in range(0, len(pcm), size)]


def quiet_room(seconds: float) -> Floats:
    """Return hiss at -70 dB, which is what a microphone gives for silence."""
    return np.random.default_rng(0).standard_normal(round(seconds * SAMPLE_RATE), np.float32) * np.float32(3e-4)


def babble(seconds: float) -> Floats:
    """Return made-up syllables that pass for speech. Models take as long over them as over words."""
    rng = np.random.default_rng(0)
    times = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    syllables = np.arange(0, seconds + 0.2, 0.2)

    def wander(low: float, high: float) -> Floats:
        return np.interp(times, syllables, rng.uniform(low, high, len(syllables)))

    pitch, formants = wander(100, 150), (wander(300, 800), wander(900, 2200), wander(2400, 3000))
    phase = 2 * np.pi * pitch.cumsum() / SAMPLE_RATE
    voice = np.zeros(len(times))
    for harmonic in range(1, 35):
        resonance = sum(1 / (1 + ((harmonic * pitch - formant) / 90) ** 2) for formant in formants)
        voice += resonance / harmonic * np.sin(harmonic * phase)
    return (0.3 * voice * np.sin(np.pi * times / 0.2) ** 2).astype(np.float32) + quiet_room(seconds)
