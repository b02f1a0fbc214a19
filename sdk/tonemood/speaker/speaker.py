"""All that a recognizer has learnt about one person."""

import os
import threading
from copy import copy

import numpy as np

from tonemood.arrays import Floats
from tonemood.errors import TonemoodError
from tonemood.metadata import Metadata
from tonemood.mood import NEUTRAL, Mood
from tonemood.reading import Reading
from tonemood.speaker.lessons import MOST_LESSONS, Corrections, Lesson
from tonemood.speaker.profile import Memory, Profile, check_name
from tonemood.speaker.scale import Scale
from tonemood.speaker.voices import Voices
from tonemood.storage import PathLike

_FAMILIAR = 7.0
_LEEWAY = 0.28

# Learning takes microseconds, so one lock serves every speaker, and a speaker itself can be pickled.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class Speaker:
    """One person's usual voice, the corrections that they gave, and who they are. Made by `Recognizer.speaker`.

    It takes constant memory, holds no audio, and stores nothing until `save` is called. Threads may share one.

    Attributes:
        name: what `mood.speaker` says of this person, or None.
    """

    def __init__(
        self, metadata: Metadata, name: str | None = None, profile: Profile | None = None, *, keep: bool = False
    ) -> None:
        """With `keep`, `forget` returns to the profile."""
        self.name = None if name is None else check_name(name)
        self._scale = Scale(metadata)
        self._origin = profile if keep else None
        self._start(profile)

    def _start(self, profile: Profile | None) -> None:
        metadata = self._scale.metadata
        known = profile.memory(metadata) if profile else Memory([], [], None, np.zeros(len(metadata.labels)))
        self._voices, self._lessons, self._offsets = Voices(self._scale, known.voices), known.lessons, known.offsets
        # The corrections are fitted beside the own voice as it was then, so that they need no fitting as it drifts.
        self._taught_beside = known.taught_beside
        self._corrections: Corrections | None = None

    def __repr__(self) -> str:
        return f"<Speaker {self.name!r}: {self.heard} utterances, {self.lessons} lessons>"

    @property
    def fingerprint(self) -> str:
        """That of the model which it is learnt by."""
        return self._scale.metadata.fingerprint

    @property
    def heard(self) -> int:
        """How many utterances its own voice was learnt from. That is the first voice that it came to know."""
        return own.heard if (own := self._voices.own) else 0

    @property
    def familiarity(self) -> float:
        """How well it knows its own voice: 0 at first, and 1 after about ten calm utterances."""
        return min(own.weight / _FAMILIAR, 1) if (own := self._voices.own) else 0.0

    @property
    def lessons(self) -> int:
        """How many corrections it holds. The newest 60 are kept."""
        return len(self._lessons)

    def teach(self, mood: Mood, label: str) -> None:
        """Say that the speech of `mood` was really `label`. It counts from the next call.

        Teaching the same mood again replaces the lesson.
        """
        lesson = Lesson(reading_of(mood, self._scale.metadata), known_label(label, self._scale.metadata))
        with _lock:
            key = lesson.reading.logits.tobytes()
            earlier = [old for old in self._lessons if old.reading.logits.tobytes() == key]
            self._lessons = [*(old for old in self._lessons if old not in earlier), lesson][-MOST_LESSONS:]
            self._voices.revise(lesson.reading, usual=_is_usual(lesson), was_usual=any(map(_is_usual, earlier)))
            self._taught_beside, self._corrections = copy(self._voices.own), None

    def forget(self) -> None:
        """Drop all that was learnt and taught. A saved profile stays where it is."""
        with _lock:
            self._start(self._origin)

    def profile(self) -> Profile:
        """Return what it knows now, as a voice profile."""
        with _lock:
            memory = Memory(self._voices.all, self._lessons, self._taught_beside, self._offsets)
            return Profile.of(self._scale.metadata, self.name, memory)

    def save(self, path: PathLike) -> None:
        """Write a voice profile that only the file's owner may read."""
        self.profile().save(path)

    def likeness(self, reading: Reading) -> float:
        """Return how much a reading sounds like its own voice: a cosine, and -1 while it knows none."""
        return own.likeness(reading) if (own := self._voices.own) else -1.0

    def recognises(self, reading: Reading, rivals: float | None = None) -> bool:
        """Whether a reading is about as like its own voice as that voice's utterances are like each other.

        `rivals` is its mean likeness to the others who may speak. A strong mood is unlike everybody's usual voice,
        so the less it is like theirs, the less is asked.
        """
        identity, coherence = self._scale.metadata.identity, (own := self._voices.own) and own.coherence()
        if not coherence:
            return self.likeness(reading) >= identity.same
        slack = identity.slack if rivals is None else identity.slack / 4 + _LEEWAY * max(coherence - rivals, 0)
        return self.likeness(reading) >= max(coherence - slack, identity.other)

    def judge(self, reading: Reading, *, learn: bool, own: bool = False) -> Mood:
        """Return the mood of a reading. With `own`, it is learnt as this person's voice whatever it sounds like."""
        with _lock:
            alone = self._alone(reading)
            voice, sameness = self._voices.nearest(reading)
            logits = self._voices.adapted(reading, alone, voice, sameness)
            if self._lessons:
                logits = self._fitted().corrected(reading, logits)
            if learn:
                self._voices.learn(reading, alone, logits, voice, sameness, own=own)
                if self._lessons:
                    self._keep_up()
        return self._scale.mood(logits, reading, self.name)

    def _alone(self, reading: Reading) -> Floats:
        return self._scale.alone(reading.logits + self._offsets)

    def _fitted(self) -> Corrections:
        if self._corrections is None:
            voices = Voices(self._scale, filter(None, [self._taught_beside]))
            readings = (lesson.reading for lesson in self._lessons)
            logits = [voices.adapted(reading, self._alone(reading), *voices.nearest(reading)) for reading in readings]
            self._corrections = Corrections(self._scale, self._lessons, self._taught_beside, np.array(logits))
        return self._corrections

    def _keep_up(self) -> None:
        """Have the corrections fitted again whenever the voice is known twice as well."""
        own, before = self._voices.own, self._taught_beside
        if own and own.weight > 2 * (before.weight if before else 0):
            self._taught_beside, self._corrections = copy(own), None


def _is_usual(lesson: Lesson) -> bool:
    return lesson.label.lower() == NEUTRAL


def reading_of(mood: Mood, metadata: Metadata) -> Reading:
    """Return the reading behind a mood that this model gave."""
    if not isinstance(mood, Mood) or mood.reading is None:
        raise TonemoodError(
            "This takes a Mood as the recognizer gave it for some speech, not one that was rebuilt, averaged or made "
            "from text. Keep the Mood object, or classify the audio again."
        )
    if mood.reading.fingerprint != metadata.fingerprint:
        raise TonemoodError(f"The mood is from another model than {metadata.name!r}. Classify the audio with this one.")
    return mood.reading


def known_label(label: object, metadata: Metadata) -> str:
    if label in metadata.labels:
        return str(label)
    for known in metadata.labels:
        if isinstance(label, str) and known.casefold() == label.strip().casefold():
            return known
    raise TonemoodError(f"The model has no label {label!r:.40}. Choose from {', '.join(metadata.labels)}.")
