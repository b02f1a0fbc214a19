"""The tools that we are compared with. Each imports its libraries as it loads, so that it pays for them alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

RATE = 16_000
COMPARE = "openSMILE ComParE + SVM"
WAV2VEC2 = "wav2vec2-base"

Runner: TypeAlias = Callable[[np.ndarray], Any]
"""Takes mono float32 samples at 16 kHz."""


def _opensmile(feature_set: str) -> Runner:
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet[feature_set], opensmile.FeatureLevel.Functionals)
    return lambda samples: smile(samples, RATE).ravel()


def _librosa() -> Runner:
    import librosa

    def statistics(samples: np.ndarray) -> np.ndarray:
        mfcc = librosa.feature.mfcc(y=samples, sr=RATE, n_mfcc=40, n_fft=512, hop_length=160, n_mels=64)
        return np.concatenate([mfcc.mean(axis=1), mfcc.std(axis=1)])

    return statistics


@dataclass(frozen=True)
class SvmPeer:
    """`extractor` loads the function that gives a clip's features. Thousands of features call for a `linear` SVM."""

    key: str
    extractor: Callable[[], Runner]
    linear: bool = False

    def model_path(self, work: Path) -> Path:
        return work / f"{self.key}.joblib"

    def load(self, work: Path) -> Runner:
        import joblib

        extract, svm = self.extractor(), joblib.load(self.model_path(work))
        return lambda samples: svm.predict(extract(samples)[None])[0]


SVM_PEERS = {
    COMPARE: SvmPeer("compare", partial(_opensmile, "ComParE_2016"), linear=True),
    "openSMILE eGeMAPS + SVM": SvmPeer("egemaps", partial(_opensmile, "eGeMAPSv02")),
    "librosa MFCC + SVM": SvmPeer("mfcc", _librosa),
}


class Wav2Vec2:
    """The encoder that many published models fine-tune, in torch. It has no emotion head, so it is only timed."""

    def __init__(self) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._model = transformers.Wav2Vec2Model.from_pretrained("facebook/wav2vec2-base-960h").eval()
        self.size_bytes = sum(weights.nbytes for weights in self._model.parameters())

    def __call__(self, samples: np.ndarray) -> object:
        import torch

        with torch.inference_mode():
            return self._model(torch.tensor(samples)[None]).last_hidden_state.mean(dim=1)
