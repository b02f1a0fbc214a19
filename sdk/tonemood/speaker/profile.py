"""Voice profiles: what a speaker knows, as plain values and as a file. docs/formats.md describes the JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tonemood.arrays import Floats
from tonemood.errors import TonemoodError, check_range, check_whole
from tonemood.metadata import MALFORMED, MAX_LOGIT, Metadata, check_vector
from tonemood.reading import Reading
from tonemood.speaker.lessons import MOST_LESSONS, Lesson
from tonemood.speaker.voice import MEMORY, MOST_SPREAD, Voice
from tonemood.speaker.voices import MOST_VOICES, own_of
from tonemood.storage import FileKind, NewerFormatError, PathLike, expect, parse_versioned, read_bounded, replacing

FORMAT = 2
MAX_PROFILE_BYTES = 8_000_000
PROFILE_FILE = FileKind("a voice profile", rb"\s*\{", rb'"neutral_logits"')

Vector: TypeAlias = tuple[float, ...]


class Memory(NamedTuple):
    """A speaker's state. `offsets` are what a profile from outside the model's space adds to the logits."""

    voices: list[Voice]
    lessons: list[Lesson]
    taught_beside: Voice | None
    offsets: Floats


@dataclass(frozen=True)
class StoredVoice:
    heard: int
    weight: float
    logits: Vector
    embedding: Vector
    identity: Vector
    unrest: float
    spread: float

    @classmethod
    def of(cls, voice: Voice) -> "StoredVoice":
        return cls(voice.heard, voice.weight, *_vectors(voice), voice.unrest, voice.spread)

    def opened(self) -> Voice:
        return Voice(self.heard, self.weight, *_arrays(self), self.unrest, self.spread)


@dataclass(frozen=True)
class StoredLesson:
    label: str
    seconds: float
    logits: Vector
    embedding: Vector
    identity: Vector


@dataclass(frozen=True)
class Profile:
    """What is known of one person's voice. It holds no audio, but it can identify them.

    Attributes:
        model: the name of the model that made it.
        fingerprint: that model's.
        sentences: how many utterances the person's own voice was learnt from.
        neutral_logits: that model's usual logit for each label. This much serves any later build of the model.
        name: the speaker's, if they had one.
        space: names the models that can read `voices` and `lessons`.
    """

    model: str
    fingerprint: str
    sentences: int
    neutral_logits: Mapping[str, float] = field(hash=False)
    name: str | None = None
    space: str = ""
    voices: tuple[StoredVoice, ...] = field(default=(), repr=False)
    lessons: tuple[StoredLesson, ...] = field(default=(), repr=False)
    taught_beside: StoredVoice | None = field(default=None, repr=False)
    offsets: Vector = field(default=(), repr=False)

    @classmethod
    def of(cls, metadata: Metadata, name: str | None, memory: Memory) -> "Profile":
        voices, lessons, taught_beside, offsets = memory
        own = own_of(voices)
        usual = own.logits if own else np.array(metadata.calibration.neutral_logits or [0.0] * len(metadata.labels))
        return cls(
            metadata.name,
            metadata.fingerprint,
            own.heard if own else 0,
            dict(zip(metadata.labels, centred(usual).tolist(), strict=True)),
            name,
            metadata.space,
            tuple(map(StoredVoice.of, voices)),
            tuple(StoredLesson(lesson.label, lesson.reading.seconds, *_vectors(lesson.reading)) for lesson in lessons),
            StoredVoice.of(taught_beside) if taught_beside else None,
            tuple(offsets.tolist()) if offsets.any() else (),
        )

    def memory(self, metadata: Metadata) -> Memory:
        """Return what the profile means to a model. One from outside the model's space only shifts its logits."""
        if self.space != metadata.space or tuple(self.neutral_logits) != metadata.labels:
            return Memory([], [], None, self.shift(metadata))
        parts = filter(None, (*self.voices, *self.lessons, self.taught_beside))
        if any(tuple(map(len, _vectors(part))) != metadata.sizes for part in parts):
            raise TonemoodError("The voice profile is damaged: its vectors do not fit its model. Make a new one.")
        voices = [voice.opened() for voice in self.voices]
        lessons = [
            Lesson(Reading(metadata.fingerprint, lesson.seconds, *_arrays(lesson)), lesson.label)
            for lesson in self.lessons
        ]
        offsets = np.array(self.offsets or [0.0] * len(metadata.labels))
        return Memory(voices, lessons, self.taught_beside.opened() if self.taught_beside else None, offsets)

    def shift(self, metadata: Metadata) -> Floats:
        """Return the (labels,) offset that takes this voice's habits out of the model's logits."""
        calibration = metadata.calibration
        build = (
            calibration if self.fingerprint == metadata.fingerprint else calibration.predecessors.get(self.fingerprint)
        )
        if build is None or not build.neutral_logits or self.neutral_logits.keys() != set(metadata.labels):
            raise TonemoodError(
                f"The voice profile was made for the model {self.model!r} ({self.fingerprint}), not for "
                f"{metadata.name!r} ({metadata.fingerprint}). Use that model, or run `tonemood enroll` again."
            )
        own = np.array([self.neutral_logits[label] for label in metadata.labels])
        return build.profile_weight * (build.neutral_logits - own)

    def save(self, path: PathLike) -> None:
        """Write a file that only its owner may read."""
        with replacing(path, private=True) as partial:
            partial.write_text(json.dumps({"format": FORMAT, **asdict(self)}) + "\n", "utf-8")

    @classmethod
    def load(cls, path: PathLike) -> "Profile":
        content = read_bounded(path, "voice profile", MAX_PROFILE_BYTES)
        try:
            document = parse_versioned(content, FORMAT)
            logits = {
                label: check_range(label, value, -MAX_LOGIT, MAX_LOGIT)
                for label, value in expect(document["neutral_logits"], dict, "neutral_logits").items()
            }
            sentences = check_whole("sentences", document["sentences"], 0, 10**15)
            learnt = _learnt(document, list(logits)) if document["format"] > 1 else {}
            return cls(str(document["model"]), str(document["fingerprint"]), sentences, logits, **learnt)
        except NewerFormatError as error:
            raise TonemoodError(f"The voice profile {path} {error}") from None
        except (TonemoodError, *MALFORMED) as error:
            raise TonemoodError(
                f"{path} is damaged or is no voice profile ({error}). Make one with `tonemood enroll`."
            ) from error


def _learnt(document: Mapping[str, Any], labels: Sequence[str]) -> dict[str, Any]:
    """Return the fields that format 2 added."""

    def vectors(entry: Mapping[str, Any]) -> tuple[Vector, Vector, Vector]:
        logits, embedding, identity = (check_vector(name, entry[name]) for name in ("logits", "embedding", "identity"))
        return logits, embedding, identity

    def voice(entry: Mapping[str, Any]) -> StoredVoice:
        heard, weight = (
            check_whole("heard", entry["heard"], 1, 10**15),
            check_range("weight", entry["weight"], 0, MEMORY),
        )
        unrest = check_range("unrest", entry["unrest"], 0, 1)
        spread = check_range("spread", entry["spread"], 0, MOST_SPREAD)
        return StoredVoice(heard, weight, *vectors(entry), unrest, spread)

    def entries(name: str, most: int) -> list[dict[str, Any]]:
        check_range(f"The number of {name}", len(expect(document[name], list, name)), 0, most)
        return [expect(entry, dict, f"one of the {name}") for entry in document[name]]

    voices, lessons = entries("voices", MOST_VOICES), entries("lessons", MOST_LESSONS)
    beside = document["taught_beside"]
    if any(entry["label"] not in labels for entry in lessons):
        raise ValueError("a lesson has an unknown label")
    return {
        "name": None if document["name"] is None else check_name(document["name"]),
        "space": str(document["space"]),
        "voices": tuple(map(voice, voices)),
        "taught_beside": None if beside is None else voice(expect(beside, dict, "taught_beside")),
        "lessons": tuple(
            StoredLesson(entry["label"], check_range("seconds", entry["seconds"], 0.01, 1e9), *vectors(entry))
            for entry in lessons
        ),
        "offsets": check_vector("offsets", document["offsets"], (0, len(labels))),
    }


def _vectors(source: Voice | Reading | StoredVoice | StoredLesson) -> tuple[Vector, Vector, Vector]:
    logits, embedding, identity = (
        () if values is None else tuple(map(float, values))
        for values in (source.logits, source.embedding, source.identity)
    )
    return logits, embedding, identity


def _arrays(source: StoredVoice | StoredLesson) -> tuple[Floats, Floats | None, Floats | None]:
    embedding, identity = (np.array(values) if values else None for values in (source.embedding, source.identity))
    return np.array(source.logits), embedding, identity


def check_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip() or len(name) > 200:
        raise TonemoodError(f"A speaker's name is text of 1 to 200 characters, not {name!r:.40}. Give one, or None.")
    return name


def centred(logits: Floats) -> Floats:
    """Remove the common part of the labels' logits, which no score depends on."""
    return logits - logits.mean(axis=-1, keepdims=True)
