"""Joins the converter to the segmenter: a caller's audio in, segments out."""

from collections.abc import Iterator

from tonemood.arrays import Audio
from tonemood.audio.converter import Converter
from tonemood.speech.segmenter import Segment, Segmenter


class SpeechFinder:
    def __init__(self, converter: Converter, segmenter: Segmenter) -> None:
        self._converter = converter
        self._segmenter = segmenter

    @property
    def time_s(self) -> float:
        return self._converter.time_s

    def feed(self, audio: Audio, *, mute: bool = False) -> Iterator[Segment]:
        for samples in self._converter.convert(audio, mute=mute):
            yield from self._segmenter.feed(samples)

    def pausing(self) -> Segment | None:
        """As `Segmenter.pausing`."""
        return self._segmenter.pausing()

    def finish(self) -> list[Segment]:
        """Return the segments still open. More audio may follow, and the clock runs on."""
        segments = self._segmenter.finish(self._converter.finish())
        self._segmenter.restart(self.time_s)
        return segments

    def restart(self) -> None:
        """Discard the segment that is open. The clock runs on."""
        self._converter.restart()
        self._segmenter.restart(self.time_s)
