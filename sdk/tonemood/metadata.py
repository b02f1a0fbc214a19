"""What a model file says about itself. docs/formats.md describes the JSON."""

import json
import math
from collections.abc import Container, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from tonemood.errors import TonemoodError, check_range
from tonemood.features import FrontEnd
from tonemood.storage import expect, parse_versioned

FORMAT = 2
KEY = "tonemood"
"""The entry of the ONNX file's `metadata_props` that holds the JSON."""
MAX_LABELS = 256
MAX_LOGIT = 1e4
MAX_INPUTS = 64
MAX_METADATA_CHARS = 2_000_000
MAX_VECTOR = 16_384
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
    Speech that is shorter than `short_s` has its logits scaled down in proportion, so that it gives no sure mood.
    """

    temperature: float = 1.0
    bias: tuple[float, ...] = ()
    threshold: float = 0.5
    neutral_logits: tuple[float, ...] = ()
    profile_weight: float = 0.0
    predecessors: Mapping[str, Predecessor] = field(default_factory=dict, hash=False)
    short_s: float = 0.0


def sharpness(seconds: float, short_s: float) -> float:
    """Return the factor on the logits of this much speech."""
    return seconds / short_s if seconds < short_s else 1.0


@dataclass(frozen=True)
class Adaptation:
    """A head for judging against a usual voice: calibrated logits are weights @ (embedding - usual) + bias.

    Models that name the same `space` have embeddings and identities that mean the same, so they share voice profiles.
    `spread` is how far an ordinary speaker's usual utterances move those logits. A voice that varies more gets
    more of the bias. With 0, all voices get the same.
    """

    space: str
    weights: tuple[tuple[float, ...], ...]
    bias: tuple[float, ...]
    spread: float = 0.0


@dataclass(frozen=True)
class Identity:
    """Cosines between identities. At `other` a usual voice counts for nothing, and from `same` on in full.

    A lone known speaker is named unless the utterance is less like theirs, by more than `slack`, than theirs are
    like each other. At `change`, two utterances on one microphone are as likely one person's as two's.
    """

    other: float = 0.3
    same: float = 0.6
    slack: float = 0.13
    change: float = 0.5


_COSINES = asdict(Identity()).keys()


@dataclass(frozen=True)
class Metadata:
    """`inputs` maps each input of the graph to its front end. Speech over `window_s` is pooled over windows.

    `fingerprint` is a digest of the graph alone, by which a voice profile knows its model. `sizes` has the length
    of the graph's logits, embedding and identity, and 0 for one that it lacks. It is measured, not stored.
    """

    name: str
    classifier: str
    labels: tuple[str, ...]
    inputs: Mapping[str, FrontEnd]
    window_s: float
    calibration: Calibration = Calibration()
    trained_on: Mapping[str, Any] = field(default_factory=dict)
    fingerprint: str = ""
    adaptation: Adaptation | None = None
    identity: Identity = Identity()
    sizes: tuple[int, ...] = field(default=(), compare=False)

    @property
    def space(self) -> str:
        return self.adaptation.space if self.adaptation else self.fingerprint

    def to_json(self) -> str:
        stored = {name: value for name, value in asdict(self).items() if name != "sizes"}
        return json.dumps({"format": FORMAT, **stored}, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> "Metadata":
        """Raises TonemoodError, or for a malformed document one of `MALFORMED`."""
        if len(text) > MAX_METADATA_CHARS:
            raise ValueError(f"it is over {MAX_METADATA_CHARS:,} characters")
        document = parse_versioned(text, FORMAT)
        inputs, calibration = (expect(document[name], dict, name) for name in ("inputs", "calibration"))
        check_range("The number of inputs", len(inputs), 1, MAX_INPUTS)
        labels = check_labels(document["labels"])
        return cls(
            name=str(document["name"]),
            classifier=str(document["classifier"]),
            labels=labels,
            inputs={name: _front_end(expect(entry, dict, "an input")) for name, entry in inputs.items()},
            window_s=check_range("window_s", document["window_s"], 0.5, 30),
            calibration=Calibration(
                temperature=check_range("temperature", calibration["temperature"], 0.01, 100),
                bias=_per_label("bias", calibration["bias"], labels),
                threshold=check_range("threshold", calibration["threshold"], 0, 1),
                neutral_logits=_per_label("neutral_logits", calibration["neutral_logits"], labels),
                profile_weight=check_range("profile_weight", calibration["profile_weight"], 0, 2),
                predecessors={
                    fingerprint: _predecessor(expect(entry, dict, "a predecessor"), labels)
                    for fingerprint, entry in _optional(calibration, "predecessors").items()
                },
                short_s=check_range("short_s", calibration.get("short_s", 0), 0, 10),
            ),
            trained_on=dict(_plain(expect(document["trained_on"], dict, "trained_on"))),
            fingerprint=str(document["fingerprint"]),
            adaptation=_adaptation(entry, labels) if (entry := _optional(document, "adaptation")) else None,
            identity=_identity(_optional(document, "identity")),
        )


MALFORMED = (ValueError, OverflowError)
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


def _optional(table: dict[str, Any], name: str) -> dict[str, Any]:
    return {} if table.get(name) is None else expect(table[name], dict, name)


def _front_end(entry: dict[str, Any]) -> FrontEnd:
    return FrontEnd(expect(entry["name"], str, "a front end's name"), _optional(entry, "settings"))


def _predecessor(entry: dict[str, Any], labels: tuple[str, ...]) -> Predecessor:
    if not entry["neutral_logits"]:
        raise ValueError("a predecessor has no neutral_logits")
    return Predecessor(
        _per_label("neutral_logits", entry["neutral_logits"], labels),
        check_range("profile_weight", entry["profile_weight"], 0, 2),
    )


def _adaptation(entry: dict[str, Any], labels: tuple[str, ...]) -> Adaptation:
    rows = expect(entry["weights"], list, "weights")
    if len(rows) != len(labels):
        raise ValueError(f"adaptation has {len(rows)} rows of weights for {len(labels)} labels")
    weights = tuple(check_vector("weights", row, [len(expect(rows[0], list, "weights"))]) for row in rows)
    bias = check_vector("bias", entry["bias"], [len(labels)])
    return Adaptation(str(entry["space"]), weights, bias, check_range("spread", entry.get("spread", 0), 0, 1e6))


def _identity(entry: dict[str, Any]) -> Identity:
    identity = Identity(**{name: check_range(name, value, -1, 1) for name, value in entry.items() if name in _COSINES})
    if identity.same <= identity.other:
        raise ValueError("identity.same is not above identity.other")
    return identity


def _per_label(name: str, values: object, labels: tuple[str, ...]) -> tuple[float, ...]:
    vector = check_vector(name, values)
    if len(vector) not in (0, len(labels)):
        raise ValueError(f"{name} has {len(vector)} values for {len(labels)} labels")
    return vector


def check_vector(name: str, values: object, sizes: Container[int] = range(MAX_VECTOR + 1)) -> tuple[float, ...]:
    numbers = expect(values, list, name)
    if len(numbers) not in sizes:
        raise ValueError(f"{name} has the wrong number of values")
    # Not by `check_range`: a model holds thousands of these, and opens in milliseconds.
    if not all(type(value) in (int, float) and abs(value) <= MAX_LOGIT for value in numbers):
        raise ValueError(f"{name} must hold numbers from {-MAX_LOGIT} to {MAX_LOGIT}")
    return tuple(map(float, numbers))
