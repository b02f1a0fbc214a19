"""webrtcvad on level-normalised audio: cheap enough to run all day, but fooled by most noise."""

from collections import deque

import _webrtcvad  # Its thin Python wrapper looks up its own version on import, which takes 30 ms.
import numpy as np

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE

_FRAME = 480  # 30 ms, the longest that webrtcvad takes.
_MODE = 2
_FLOOR_STEPS = 40
# Deviations on the 16-bit scale: the background is put where webrtcvad ignores it, and nothing clips.
_FLOOR_LEVEL = 30.0
_LOUDEST_LEVEL = 1400.0


class Proposer:
    """Scales each frame by the quietest of the recent ones, so that gain does not change the answer."""

    def __init__(self) -> None:
        self._vad = _webrtcvad.create()
        _webrtcvad.init(self._vad)
        _webrtcvad.set_mode(self._vad, _MODE)
        # Until the background is known, every sound is worth a look.
        self._levels = deque([0.0], maxlen=_FLOOR_STEPS)

    def proposes(self, step: Floats) -> bool:
        frame = step[-_FRAME:]
        frame = frame - np.add.reduce(frame) / _FRAME
        level = (float(frame.dot(frame)) / _FRAME) ** 0.5
        self._levels.append(level)
        if not level:
            return False
        frame *= 1 / max(min(self._levels) / _FLOOR_LEVEL, level / _LOUDEST_LEVEL)
        return _webrtcvad.process(self._vad, SAMPLE_RATE, frame.astype(np.int16).tobytes(), _FRAME)
