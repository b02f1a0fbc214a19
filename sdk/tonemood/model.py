"""Runs one model file, be it an SVM or a network."""

import os
from pathlib import Path

import numpy as np

from tonemood.arrays import Floats
from tonemood.errors import TonemoodError, check_whole
from tonemood.features.sound import Sound
from tonemood.metadata import KEY, MALFORMED, Metadata
from tonemood.mood import Mood
from tonemood.runtime import ExternalDataError, open_session
from tonemood.storage import NewerFormatError, PathLike, read_bounded

BUNDLED = ("default", "nano")
MAX_MODEL_BYTES = 500_000_000
_REPLACE = "Use a model that tonemood-trainer exported, or restore the file."


class Model:
    """A bundled model by name, or any model file by path. Safe to share between threads."""

    def __init__(self, model: PathLike = "default", *, threads: int = 1) -> None:
        threads = check_whole("threads", threads, 1, 256)
        self.path = _locate(model)
        graph = read_bounded(self.path, "model", MAX_MODEL_BYTES)
        self.size_bytes = len(graph)
        try:
            self._session = open_session(graph, threads)
            properties = self._session.get_modelmeta().custom_metadata_map
        except ExternalDataError:
            raise TonemoodError(
                f"{self.path} keeps weights in another file, which tonemood never opens. Save it as one file."
            ) from None
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise TonemoodError(
                f"{self.path} is damaged, is no ONNX model, or needs a newer onnxruntime. {_REPLACE}"
            ) from error
        if KEY not in properties:
            raise TonemoodError(f"{self.path} is an ONNX model without tonemood's metadata. {_REPLACE}")
        try:
            self.metadata = Metadata.from_json(properties[KEY])
        except NewerFormatError as error:
            raise TonemoodError(f"The model {self.path} {error}") from None
        except (TonemoodError, *MALFORMED) as error:
            raise TonemoodError(f"The metadata of {self.path} is damaged ({error}). {_REPLACE}") from error

    def logits(self, sound: Sound) -> Floats:
        """Return (labels,) uncalibrated logits, averaged over the sound's windows."""
        results = []
        for window in sound.windows(self.metadata.window_s):
            inputs = {name: front_end(window)[None] for name, front_end in self.metadata.inputs.items()}
            try:
                results.append(self._session.run(["logits"], inputs)[0][0])
            except Exception as error:
                raise TonemoodError(f"{self.path} does not fit its own metadata ({error}). {_REPLACE}") from error
        logits = sum(results[1:], results[0].astype(np.float64)) / len(results)
        if logits.shape != (len(self.metadata.labels),) or not np.isfinite(logits).all():
            raise TonemoodError(f"{self.path} is damaged: it gives no finite score for each label. {_REPLACE}")
        return logits

    def mood(self, logits: Floats) -> Mood:
        calibration = self.metadata.calibration
        scaled = logits / calibration.temperature + (calibration.bias or 0)
        odds = np.exp(scaled - scaled.max())
        scores = dict(zip(self.metadata.labels, (odds / odds.sum()).tolist(), strict=True))
        return Mood.from_scores(scores, threshold=calibration.threshold)


def _locate(model: PathLike) -> Path:
    if model in BUNDLED:
        return Path(__file__).parent / "models" / f"{model}.onnx"
    if not isinstance(model, str | os.PathLike) or not os.path.isfile(model):  # noqa: PTH113 (never raises)
        raise TonemoodError(
            f"There is no model {str(model)!r}. Give {' or '.join(BUNDLED)}, or the path of an .onnx file."
        )
    return Path(model)
