"""Voice profiles: how one person's neutral speech sounds to one model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np

from tonemood.arrays import Floats
from tonemood.errors import TonemoodError, check_range, check_whole
from tonemood.metadata import MALFORMED, MAX_LOGIT, Metadata
from tonemood.storage import NewerFormatError, PathLike, parse_versioned, read_bounded, replacing

FORMAT = 1
MAX_PROFILE_BYTES = 100_000
FEWEST_SENTENCES = 3
ENROLMENT_SENTENCES = (
    "The bus to the station leaves at ten past four.",
    "There is a box of pencils on the second shelf.",
    "I usually walk to the shop on Tuesdays.",
    "The kitchen window faces the garden.",
    "Please add rice and onions to the list.",
)
"""Something to read aloud that stirs no feeling."""
SHORTEST_SENTENCE_S = 1.0
"""While those are read, a shorter utterance is a cough or a false start."""


@dataclass(frozen=True)
class Profile:
    """One number for each label, and the model that they fit. It holds no audio."""

    model: str
    fingerprint: str
    sentences: int
    neutral_logits: Mapping[str, float] = field(hash=False)

    @classmethod
    def from_logits(cls, metadata: Metadata, sentences: Sequence[Floats]) -> "Profile":
        """Make a profile from the model's logits for each neutral sentence."""
        check_enrollable(metadata)
        if len(sentences) < FEWEST_SENTENCES:
            raise TonemoodError(
                f"A voice profile needs at least {FEWEST_SENTENCES} sentences, not {len(sentences)}. "
                "Record about five in your everyday voice, with a pause after each."
            )
        mean = dict(zip(metadata.labels, centred(np.mean(sentences, axis=0)).tolist(), strict=True))
        return cls(metadata.name, metadata.fingerprint, len(sentences), mean)

    def shift(self, metadata: Metadata) -> Floats:
        """Return the (labels,) offset that takes this voice's habits out of the model's logits."""
        check_enrollable(metadata)
        calibration = metadata.calibration
        build = (
            calibration if self.fingerprint == metadata.fingerprint else calibration.predecessors.get(self.fingerprint)
        )
        if build is None or self.neutral_logits.keys() != set(metadata.labels):
            raise TonemoodError(
                f"The voice profile was made for the model {self.model!r} ({self.fingerprint}), not for "
                f"{metadata.name!r} ({metadata.fingerprint}). Use that model, or run `tonemood enroll` again."
            )
        own = np.array([self.neutral_logits[label] for label in metadata.labels])
        return build.profile_weight * (build.neutral_logits - own)

    def save(self, path: PathLike) -> None:
        with replacing(path) as partial:
            partial.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n", "utf-8")

    @classmethod
    def load(cls, path: PathLike) -> "Profile":
        content = read_bounded(path, "voice profile", MAX_PROFILE_BYTES)
        try:
            document = parse_versioned(content, FORMAT)
            logits = {
                label: check_range(label, value, -MAX_LOGIT, MAX_LOGIT)
                for label, value in document["neutral_logits"].items()
            }
            sentences = check_whole("sentences", document["sentences"], 1, 10**9)
            return cls(str(document["model"]), str(document["fingerprint"]), sentences, logits)
        except NewerFormatError as error:
            raise TonemoodError(f"The voice profile {path} {error}") from None
        except (TonemoodError, *MALFORMED) as error:
            raise TonemoodError(
                f"{path} is damaged or is no voice profile ({error}). Make one with `tonemood enroll`."
            ) from error


def check_enrollable(metadata: Metadata) -> None:
    if not metadata.calibration.neutral_logits:
        raise TonemoodError(
            f"The model {metadata.name!r} has no neutral label, so it takes no voice profile. "
            "Train it with one, or use a bundled model."
        )


def centred(logits: Floats) -> Floats:
    """Remove the common part of the labels' logits, which no score depends on."""
    return logits - logits.mean(axis=-1, keepdims=True)
