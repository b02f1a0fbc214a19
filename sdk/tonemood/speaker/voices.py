"""A speaker's few usual voices: which one an utterance belongs to, and how much it teaches that voice."""

from collections.abc import Iterable

from tonemood.arrays import Floats
from tonemood.reading import Reading
from tonemood.speaker.scale import Scale
from tonemood.speaker.voice import Voice

MOST_VOICES = 8
_OWN_FROM = 3  # Utterances.
_REVISABLE = 64

# Weights of a voice.
_HALF_HEEDED = 0.2  # The head for a usual voice has half the say,
_HALF_TRUST = 2.0  # and half of a change is believed.
_KNOWN = 4.0  # From here on, the adapted mood decides what an utterance weighs.

# Cosines between identities.
_SENIORITY = 0.15  # What a well-known voice gains over one that was barely heard.
_CROWD = 0.9  # What a voice loses if nearly all that was heard was others'.
_SLACK = 0.22  # How much less like a voice an utterance may be than its own utterances are, and still join it.

_LEAD = 1.2  # In logits: the lead of neutral from which an utterance is plainly usual.
_UNREST_RATE = 0.35  # The newest utterance's share in a voice's unrest.
_SETTLING = 0.1  # The share of it that fades with each utterance of a new voice.
_MOST_DOUBT = 0.7  # What is this likely to be a known voice in a mood starts no voice of its own.


def own_of(voices: Iterable[Voice]) -> Voice | None:
    """Return the earliest voice that was heard a few times, so that no guest takes its place."""
    return max(voices, key=lambda voice: min(voice.heard, _OWN_FROM), default=None)


def _steadiness(voice: Voice) -> float:
    """Return 0 for a voice that has mostly been heard angry so far, and so is nobody's usual one, up to 1."""
    return min(max(2 - 3 * voice.unrest, 0), 1)


def _restfulness(voice: Voice) -> float:
    return (1 - voice.unrest) ** 3


class Voices:
    """Nobody says when a guest speaks or the microphone changes, so whatever sounds new starts a voice of its own."""

    def __init__(self, scale: Scale, known: Iterable[Voice] = ()) -> None:
        self._scale = scale
        self.all = list(known)
        self._weighed: dict[bytes, tuple[Voice, float]] = {}  # The latest utterances, which a lesson may revise.

    @property
    def own(self) -> Voice | None:
        return own_of(self.all)

    def nearest(self, reading: Reading) -> tuple[Voice | None, float]:
        """Return the voice that the reading is most like, and from 0 to 1 how sure it is to be that one."""
        best, rank, likeness = None, -2.0, -1.0
        for voice in self.all:
            cosine = voice.likeness(reading)
            if (score := cosine + _SENIORITY * voice.weight / (voice.weight + _KNOWN)) > rank:
                best, rank, likeness = voice, score, cosine
        if best is None:
            return None, 0.0
        # Among many passers-by, one or another is bound to sound alike. One guest, or one other room, is no crowd.
        crowd = sum(sorted(voice.heard for voice in self.all if voice is not best)[:-1])
        others = crowd / (crowd + best.heard)
        return best, self._scale.sameness(likeness - _CROWD * others)

    def adapted(self, reading: Reading, alone: Floats, voice: Voice | None, sameness: float) -> Floats:
        """Move calibrated logits towards those against the voice, as far as it is known, even, and the same."""
        if not (voice and sameness and self._scale.has_usual_voice):
            return alone
        against = self._scale.against(reading, voice, voice.weight / (voice.weight + _HALF_TRUST))
        say = sameness * voice.weight / (voice.weight + _HALF_HEEDED) / max(voice.spread, 1) ** 0.5
        if len(self.all) > 1:  # Where others have spoken, those who sound alike may have been taken for one.
            say *= self._scale.oneness(voice)
        if voice.weight < _KNOWN:  # A few utterances are too little to explain clear anger away.
            say *= _steadiness(voice) * max(self._scale.calmness(alone), (voice.weight / _KNOWN) ** 2)
        return alone + say * (against - alone)

    def learn(
        self, reading: Reading, alone: Floats, adapted: Floats, voice: Voice | None, sameness: float, *, own: bool
    ) -> None:
        """An utterance weighs as much as it and the last few seem to be nothing unusual.

        It goes to the `nearest` voice. With `own`, it is the own voice's whatever it sounds like.
        """
        if own:
            voice, sameness = self.own, 1.0
        joins = voice is not None and (own or voice.likeness(reading) >= self._least_likeness(voice))
        if voice and voice.weight >= _KNOWN and sameness:
            lead = self._scale.neutral_lead(adapted)
            voice.unrest += _UNREST_RATE * (float(lead < _LEAD / 2) - voice.unrest)
            plain = min(max(lead / _LEAD, 0), 1) * _restfulness(voice)
            if joins:
                voice.hear(reading, plain)
                self._add(reading, voice, plain)
            elif (doubt := sameness * (1 - plain)) < _MOST_DOUBT:
                self._learn_new(reading, self._begin(reading), alone, 1 - doubt)
        else:
            self._learn_new(reading, voice if voice and joins else self._begin(reading), alone, 1.0)

    def _learn_new(self, reading: Reading, voice: Voice, alone: Floats, share: float) -> None:
        """What sounds like a new voice may be a known one in a strong mood, so it waits for that one to calm down."""
        for known in self.all:
            if known.weight >= _KNOWN and known is not voice:
                share *= _restfulness(known)
                known.unrest *= 1 - _SETTLING
        calmness = self._scale.calmness(alone)
        voice.hear(reading, 1.0)
        voice.unrest += max(_UNREST_RATE / 2, 1 / voice.heard) * (1 - calmness - voice.unrest)
        self._add(reading, voice, share * calmness * _steadiness(voice))

    def _least_likeness(self, voice: Voice) -> float:
        """A voice whose utterances are much alike asks more of a new one, which keeps out a guest in the same room."""
        identity = self._scale.metadata.identity
        if voice.identity is None or voice.heard < _OWN_FROM:
            return (identity.other + identity.same) / 2
        return max(float(voice.identity @ voice.identity) - _SLACK, identity.other)

    def revise(self, reading: Reading, *, usual: bool, was_usual: bool) -> None:
        """Count an utterance in full or not at all, now that a lesson says whether it was the usual voice."""
        voice, weight = self._weighed.pop(reading.logits.tobytes(), (None, float(was_usual)))
        if voice not in self.all:
            voice, sameness = self.nearest(reading)
            if not sameness:
                voice, weight = self._begin(reading) if usual else None, 0.0
            if voice and usual and not (was_usual and voice.heard):
                voice.hear(reading, 1.0)
        if voice:
            self._weigh(reading, voice, float(usual), weight)
            if not voice.weight and len(self.all) > 1:  # It was a mood, and no voice at all.
                self.all.remove(voice)

    def _add(self, reading: Reading, voice: Voice, weight: float) -> None:
        if weight and voice.weight > _HALF_HEEDED and (distance := self._scale.distance(reading, voice)) is not None:
            voice.vary(distance, weight)
        self._weigh(reading, voice, weight, 0.0)

    def _weigh(self, reading: Reading, voice: Voice, weight: float, before: float) -> None:
        voice.weigh(reading, weight - before)
        self._weighed[reading.logits.tobytes()] = voice, weight
        if len(self._weighed) > _REVISABLE:
            del self._weighed[next(iter(self._weighed))]

    def _begin(self, reading: Reading) -> Voice:
        if len(self.all) == MOST_VOICES:
            own = self.own
            self.all.remove(min((voice for voice in self.all if voice is not own), key=lambda voice: voice.heard))
        self.all.append(voice := Voice.of(reading))
        return voice
