"""Gives each reading to the speaker that it belongs to, and gets its mood."""

from collections.abc import Sequence
from typing import TypeAlias, TypedDict

from tonemood.errors import TonemoodError, check_whole
from tonemood.mood import Mood
from tonemood.reading import Reading
from tonemood.scorer import Scorer
from tonemood.speaker.numbering import Numbering
from tonemood.speaker.speaker import Speaker

MOST_SPEAKERS = 32

Speakers: TypeAlias = Sequence[Speaker] | int
"""The people who may speak, or only how many there are."""


class Who(TypedDict, total=False):
    """The options that say whose speech it is.

    Attributes:
        speaker: judge it against this person's usual voice, and learn from it.
        speakers: give each utterance to one of these people, or to one of this many.
        learn: False only judges.
        adapt: False judges each utterance alone, where a speaker would otherwise be made.
    """

    speaker: Speaker | None
    speakers: Speakers | None
    learn: bool
    adapt: bool


class Judge:
    """Holds the options of `Who` for one call, stream or turn.

    One that `remembers` makes a speaker of its own where it is given none.
    """

    def __init__(
        self,
        scorer: Scorer,
        *,
        remembers: bool,
        speaker: Speaker | None = None,
        speakers: Speakers | None = None,
        learn: bool = True,
        adapt: bool = True,
    ) -> None:
        if speaker is not None and speakers is not None:
            raise TonemoodError("speaker= is for one person and speakers= for several. Give only one of them.")
        self.scorer = scorer
        self._remembers, self._learn, self._adapt = remembers, learn, adapt
        self._speaker: Speaker | None = None
        self._speakers: tuple[Speaker, ...] = ()
        self._numbering: Numbering | None = None
        if speakers is not None:
            self.speakers = speakers
        elif speaker is not None or (remembers and adapt):
            self.speaker = speaker

    @property
    def numbered(self) -> bool:
        return self._numbering is not None

    @property
    def speakers(self) -> list[Speaker]:
        """Setting them takes the place of the one speaker."""
        return list(self._speakers)

    @speakers.setter
    def speakers(self, speakers: Speakers) -> None:
        self._check_adapts()
        self._speaker, self._speakers = None, self._several(speakers)
        identity = self.scorer.model.metadata.identity
        self._numbering = None if isinstance(speakers, Sequence) else Numbering(len(self._speakers), identity)

    @property
    def speaker(self) -> Speaker | None:
        """Setting it takes the place of several speakers. None starts a new one."""
        return self._speaker

    @speaker.setter
    def speaker(self, speaker: Speaker | None) -> None:
        self._check_adapts()
        self._speaker = self.scorer.speaker() if speaker is None else self.scorer.check(speaker)
        self._speakers, self._numbering = (), None

    def preview(self, reading: Reading, side: int | None) -> None:
        """Show it a reading that it will be given later, which helps to tell a number of speakers apart."""
        if self._numbering:
            self._numbering.preview(reading, side)

    def mood(self, reading: Reading, side: int | None = None, *, final: bool = True) -> Mood:
        """Only a `final` reading is learnt from. `side` is the one channel that held the speech, if one did."""
        speaker = self._speaker
        if self._numbering:
            speaker = self._speakers[self._numbering.index(reading, side, final=final)]
        elif self._speakers:
            speaker = self._named(reading)
        if speaker is None:
            return self.scorer.mood(reading)
        return speaker.judge(reading, learn=final and self._learn, own=self.numbered)

    def _named(self, reading: Reading) -> Speaker | None:
        likenesses = [speaker.likeness(reading) for speaker in self._speakers]
        nearest = self._speakers[likenesses.index(best := max(likenesses))]
        rivals = (sum(likenesses) - best) / (len(likenesses) - 1) if len(likenesses) > 1 else None
        return nearest if nearest.recognises(reading, rivals) else None

    def _check_adapts(self) -> None:
        if not self._adapt:
            raise TonemoodError("adapt=False judges each utterance alone, so it takes no speakers. Leave one out.")

    def _several(self, speakers: Speakers) -> tuple[Speaker, ...]:
        model = self.scorer.model
        if not model.identifies:
            raise TonemoodError(
                f"The model {model.metadata.name!r} has no identity output, so it cannot tell speakers apart. "
                "Use a bundled model, or a head trained on one."
            )
        if not isinstance(speakers, Sequence):
            count = check_whole("speakers", speakers, 1, MOST_SPEAKERS, "Give a number, or a list of speakers.")
            if not self._remembers or not self._learn:
                raise TonemoodError(
                    "A number of speakers must be learnt as they talk, which one clip or learn=False does not allow. "
                    "Use analyze() or a stream, or give a list of speakers."
                )
            return tuple(self.scorer.speaker(str(number + 1)) for number in range(count))
        names = [self.scorer.check(speaker).name for speaker in speakers]
        if not names or None in names or len(set(names)) < len(names):
            raise TonemoodError(f"speakers= needs speakers with different names, not {names}. Name each one.")
        if unknown := [str(speaker.name) for speaker in speakers if not speaker.heard]:
            raise TonemoodError(
                f"The voice of {' and '.join(unknown)} is not known, so it cannot be told from others. Classify a few "
                "of their sentences with speaker= first, or run `tonemood enroll` again."
            )
        return tuple(speakers)


class Judged:
    """What streams, listeners and turns show of their judge."""

    _judge: Judge

    @property
    def speaker(self) -> Speaker | None:
        """Whose voice it learns; None under `adapt=False` or `speakers=`. Setting None starts a new one."""
        return self._judge.speaker

    @speaker.setter
    def speaker(self, speaker: Speaker | None) -> None:
        self._judge.speaker = speaker

    @property
    def speakers(self) -> list[Speaker]:
        """The people that `speakers=` named or numbered. They too can be replaced."""
        return self._judge.speakers

    @speakers.setter
    def speakers(self, speakers: Speakers) -> None:
        self._judge.speakers = speakers
