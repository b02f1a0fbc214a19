"""The speech check: a causal network that gives each 40 ms step a probability of speech."""

from functools import cache
from pathlib import Path

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.mel import BANDS, HISTORY, HOP, mel_power
from tonemood.features.sound import Sound
from tonemood.runtime import InferenceSession, open_session
from tonemood.speech import STEP, STEP_FRAMES
from tonemood.speech.tape import Tape

CHECK_PATH = Path(__file__).parents[1] / "models" / "speech-check.onnx"
CONTEXT_STEPS = 46
"""How far back the network looks."""
HOLD_STEPS = 2
"""The network is taught to go on saying "speech" for this long after it, once it has heard a word out."""
_BEFORE = np.zeros(HISTORY, np.float32)


@cache
def _session() -> InferenceSession:
    return open_session(CHECK_PATH.read_bytes())


class SpeechCheck:
    """Holds a stream's recent samples. The mel and the network run only over steps that are asked about."""

    def __init__(self) -> None:
        self._session = _session()
        self._samples = Tape(start=-HISTORY)
        self._samples.append(_BEFORE, keep=True)
        self._mel = Tape(BANDS)
        self._first_known = 0
        self._known: Floats = np.empty(0, np.float32)

    @property
    def length(self) -> int:
        """Samples so far."""
        return self._samples.end

    def append(self, samples: Floats) -> None:
        self._samples.append(samples)

    def samples(self, first_step: int, end_step: int) -> Floats:
        return self._samples.view(first_step * STEP, end_step * STEP)

    def sound(self, first_step: int, end_step: int) -> Sound:
        """Return steps within the context of one that was asked about."""
        mel = self._mel.view(first_step * STEP_FRAMES, end_step * STEP_FRAMES)
        return Sound(self.samples(first_step, end_step), mel)

    def probabilities(self, step: int) -> Floats:
        """Return the probability of speech in this step, and in the later ones that are known. Ask in order."""
        if step >= self._first_known + len(self._known):
            first, end = max(step - CONTEXT_STEPS, 0), self.length // STEP
            if self._mel.end < first * STEP_FRAMES:
                self._mel.forget(first * STEP_FRAMES)
            fresh = self._samples.view(self._mel.end * HOP - HISTORY, end * STEP)
            self._mel.append(mel_power(fresh, self._mel.end), keep=True)
            (probabilities,) = self._session.run(None, {"mel": self.sound(first, end).mel[None]})
            self._first_known, self._known = step, probabilities[0, step - first :]
        return self._known[step - self._first_known :]

    def forget(self, before_step: int) -> None:
        """Drop what no step from `before_step` on has need of."""
        first = before_step - CONTEXT_STEPS
        self._samples.forget(first * STEP - HISTORY)
        self._mel.forget(first * STEP_FRAMES)
