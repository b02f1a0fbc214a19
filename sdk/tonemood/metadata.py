"""What a model file says about itself. docs/formats.md describes the JSON."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from tonemood.errors import TonemoodError, check_range
from tonemood.features import FrontEnd
from tonemood.storage import parse_versioned

FORMAT = 1
KEY = "tonemood"
"""The entry of the ONNX file's `metadata_props` that holds the JSON."""
MAX_LABELS = 256
MAX_LOGIT = 1e4
MAX_INPUTS = 64
MAX_METADATA_CHARS = 2_000_000
_DEEPEST = 32


@dataclass(frozen=True)
class Predecessor:
    """How to read a voice profile that was made with an earlier build of the model. See `Calibration`."""

    neutral_logits: tuple[float, ...]
    profile_weight: float


@dataclass(frozen=True)
class Calibration:
    """Scores are softmax(logits / temperature + bias). An empty `bias` adds nothing.

    A voice profile moves the logits by `profile_weight` times the speaker's distance from `neutral_logits`,
    which are those of an average neutral sentence, and empty where the model has no neutral label.
    `predecessors` has those two for each earlier build whose profiles still fit, by its fingerprint.
    """

    temperature: float = 1.0
    bias: tuple[float, ...] = ()
    threshold: float = 0.5
    neutral_logits: tuple[float, ...] = ()
    profile_weight: float = 0.0
    predecessors: Mapping[str, Predecessor] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Metadata:
    """`inputs` maps each input of the graph to its front end. Speech over `window_s` is pooled over windows.

    `fingerprint` is a digest of the graph alone, by which a voice profile knows its model.
    """

    name: str
    classifier: str
    labels: tuple[str, ...]
    inputs: Mapping[str, FrontEnd]
    window_s: float
    calibration: Calibration = Calibration()
    trained_on: Mapping[str, Any] = field(default_factory=dict)
    fingerprint: str = ""

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> "Metadata":
        """Raises TonemoodError, or for a malformed document one of `MALFORMED`."""
        if len(text) > MAX_METADATA_CHARS:
            raise ValueError(f"it is over {MAX_METADATA_CHARS:,} characters")
        document = parse_versioned(text, FORMAT)
        check_range("The number of inputs", len(document["inputs"]), 1, MAX_INPUTS)
        labels = check_labels(document["labels"])
        calibration = document["calibration"]
        return cls(
            name=str(document["name"]),
            classifier=str(document["classifier"]),
            labels=labels,
            inputs={name: FrontEnd(**front_end) for name, front_end in document["inputs"].items()},
            window_s=check_range("window_s", document["window_s"], 0.5, 30),
            calibration=Calibration(
                temperature=check_range("temperature", calibration["temperature"], 0.01, 100),
                bias=_per_label("bias", calibration["bias"], labels),
                threshold=check_range("threshold", calibration["threshold"], 0, 1),
                neutral_logits=_per_label("neutral_logits", calibration["neutral_logits"], labels),
                profile_weight=check_range("profile_weight", calibration["profile_weight"], 0, 2),
                predecessors={
                    fingerprint: _predecessor(entry, labels)
                    for fingerprint, entry in calibration.get("predecessors", {}).items()
                },
            ),
            trained_on=dict(_plain(document["trained_on"])),
            fingerprint=str(document["fingerprint"]),
        )


MALFORMED = (ValueError, KeyError, TypeError, AttributeError, OverflowError)
"""What reading a JSON document of the wrong shape raises."""


def check_labels(labels: object) -> tuple[str, ...]:
    if (
        not isinstance(labels, list | tuple)
        or not 2 <= len(labels) <= MAX_LABELS
        or not all(isinstance(label, str) and label.isprintable() and 0 < len(label) <= 100 for label in labels)
        or len(set(labels)) < len(labels)
    ):
        raise TonemoodError(
            f"A model needs 2 to {MAX_LABELS} different labels of 1 to 100 printable characters, not {labels!r:.200}."
        )
    return tuple(labels)


def _plain(value: Any, depth: int = 0) -> Any:
    """Return free-form JSON if it can be written out again."""
    if depth > _DEEPEST or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError("trained_on is nested too deeply, or holds a number that JSON does not have")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _plain(inner, depth + 1)
    return value


def _predecessor(entry: dict[str, Any], labels: tuple[str, ...]) -> Predecessor:
    if not entry["neutral_logits"]:
        raise ValueError("a predecessor has no neutral_logits")
    return Predecessor(
        _per_label("neutral_logits", entry["neutral_logits"], labels),
        check_range("profile_weight", entry["profile_weight"], 0, 2),
    )


def _per_label(name: str, values: list[object], labels: tuple[str, ...]) -> tuple[float, ...]:
    if len(values) not in (0, len(labels)):
        raise ValueError(f"{name} has {len(values)} values for {len(labels)} labels")
    return tuple(check_range(name, value, -MAX_LOGIT, MAX_LOGIT) for value in values)
