"""Makes assets/moods.flac: one synthetic voice says a few flat sentences, and then changes its delivery.

pip install '.[examples]' praat-parselmouth && python scripts/make_sample.py
"""

import argparse
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import parselmouth
import soxr
from huggingface_hub import hf_hub_download
from parselmouth.praat import call
from piper_tts import PiperVoice, SynthesisConfig

VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RATE = 16_000
PAUSE_S = 1.0
TREMOR_HZ = 6


class Delivery(NamedTuple):
    """How a sentence differs from the voice's own reading of it.

    Attributes:
        pitch: semitones by which the whole sentence is raised.
        melody: the factor on its rises and falls.
        fall: semitones by which it sinks from the first word to the last.
        tremor: semitones by which it shakes.
        length: the factor on its duration.
        tilt: decibels added to each octave above 500 Hz, up to 3 kHz. Effort brightens a voice.
        formants: the factor on its resonances. A smile shortens the vocal tract.
        level: its root mean square, in decibels below full scale.
    """

    pitch: float = 0
    melody: float = 0.6
    fall: float = 0
    tremor: float = 0
    length: float = 0.9
    tilt: float = 0
    formants: float = 1
    level: float = -29


FLAT = Delivery(tilt=-1)
HAPPY = Delivery(pitch=3, melody=2.3, fall=2, tilt=-2, formants=1.05, level=-23)
ANGRY = Delivery(pitch=2, melody=1.5, fall=3, length=0.8, tilt=9, level=-18)
SAD = Delivery(pitch=5, melody=0.3, fall=6, tremor=0.6, length=1.5, tilt=-10, formants=0.97, level=-33)
SCRIPT = (
    ("Set a timer for ten minutes.", FLAT),
    ("Add rice to the shopping list.", FLAT),
    ("Tell me the weather for today.", FLAT),
    ("Turn on the kitchen light.", FLAT),
    ("Oh that is wonderful news!", HAPPY),
    ("I told you to turn that off!", ANGRY),
    ("I feel so alone now.", SAD),
)


@cache
def read_aloud(text: str, length: float) -> tuple[np.ndarray, int]:
    """Piper varies each reading. Loaded afresh under one seed, it gives a sentence the same one every time."""
    repository, name = VOICE
    onnxruntime.set_seed(0)
    voice = PiperVoice.load(hf_hub_download(repository, name), hf_hub_download(repository, f"{name}.json"))
    pieces = voice.synthesize(text, SynthesisConfig(length_scale=length, noise_w_scale=0.4))
    return np.concatenate([piece.audio_float_array for piece in pieces]).astype(float), voice.config.sample_rate


def speak(text: str, delivery: Delivery) -> np.ndarray:
    samples, rate = read_aloud(text, delivery.length)
    # Played faster, a voice has higher resonances. Its pitch is set afterwards.
    samples = soxr.resample(samples, rate * delivery.formants, RATE)
    samples = tilted(intoned(samples, delivery), delivery.tilt)
    return np.tanh(samples * 10 ** (delivery.level / 20) / samples.std())


def intoned(samples: np.ndarray, delivery: Delivery) -> np.ndarray:
    """Give the speech another melody, by Praat's overlap-add."""
    sound = parselmouth.Sound(samples, RATE)
    pitch = sound.to_pitch(0.01, 120, 450)
    hertz = pitch.selected_array["frequency"]
    times, semitones = pitch.xs()[hertz > 0], 12 * np.log2(hertz[hertz > 0] / delivery.formants)
    middle = np.median(semitones)
    melody = delivery.melody * (semitones - middle) + np.linspace(0.5, -0.5, len(times)) * delivery.fall
    melody += delivery.tremor * np.sin(2 * np.pi * TREMOR_HZ * times)
    tier = call("Create PitchTier", "melody", 0, sound.duration)
    for time_s, semitone in zip(times, middle + delivery.pitch + melody, strict=True):
        call(tier, "Add point", time_s, 2 ** (semitone / 12))
    manipulation = call(sound, "To Manipulation", 0.01, 120, 450)
    call([tier, manipulation], "Replace pitch tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0]


def tilted(samples: np.ndarray, decibels_an_octave: float) -> np.ndarray:
    octaves = np.log2(np.fft.rfftfreq(len(samples), 1 / RATE).clip(500, 3000) / 500)
    return np.fft.irfft(np.fft.rfft(samples) * 10 ** (decibels_an_octave * octaves / 20), len(samples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", default=Path(__file__).parents[1] / "assets" / "moods.flac")
    pause = np.zeros(round(PAUSE_S * RATE))
    parts = [pause[: RATE // 2], *(part for line in SCRIPT for part in (speak(*line), pause))]
    parselmouth.Sound(np.concatenate(parts), RATE).save(str(parser.parse_args().out), "FLAC")


if __name__ == "__main__":
    main()
