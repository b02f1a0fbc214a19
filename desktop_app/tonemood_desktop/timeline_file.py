"""Saves and reopens timelines. docs/app.md describes the format."""

import json
import math
import threading
import wave
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from tonemood import Mood, TonemoodError, Utterance
from tonemood.storage import NewerFormatError, parse_versioned, replacing
from tonemood_desktop.audio.tape import RATE, Tape
from tonemood_desktop.timeline import LONGEST_S, PEAKS_PER_S, Timeline

FORMAT = 1
SUFFIX = ".tonemood"
MAX_DOCUMENT_BYTES = 64_000_000
_DOCUMENT, _PEAKS, _AUDIO = "timeline.json", "peaks.u8", "audio.wav"
_BLOCK = 60 * RATE
# A RuntimeError is a member that is encrypted, or packed in a way that Python lacks.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, wave.Error, EOFError, RuntimeError)
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, OverflowError)


def save(timeline: Timeline, path: Path, *, audio: bool) -> None:
    rows = [
        {"start": each.start, "end": each.end, "scores": each.mood.scores, "uncertain": each.mood.uncertain}
        for each in timeline.utterances
    ]
    document = json.dumps(
        {
            "format": FORMAT,
            "source": timeline.source,
            "model": timeline.model,
            "labels": timeline.labels,
            "utterances": rows,
        }
    )
    if len(document) > MAX_DOCUMENT_BYTES:
        raise TonemoodError(f"The timeline is over {MAX_DOCUMENT_BYTES:,} bytes, too large to save. Export it as CSV.")
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr(_DOCUMENT, document, zipfile.ZIP_DEFLATED)
        archive.writestr(_PEAKS, timeline.peaks, zipfile.ZIP_DEFLATED)
        if audio and timeline.tape:
            frames = timeline.tape.frames
            with archive.open(_AUDIO, "w", force_zip64=True) as member, wave.open(member, "wb") as wav:
                wav.setparams((1, 2, RATE, frames, "NONE", ""))
                for start in range(0, frames, _BLOCK):
                    wav.writeframesraw(timeline.tape.read(start, min(start + _BLOCK, frames)))


def load(path: Path, stop: threading.Event) -> Timeline | None:
    """Return None if `stop` is set on the way."""
    try:
        with zipfile.ZipFile(path) as archive:
            document = parse_versioned(_member(archive, _DOCUMENT, MAX_DOCUMENT_BYTES), FORMAT)
            timeline = _timeline(document, _member(archive, _PEAKS, (LONGEST_S + 60) * PEAKS_PER_S))
            if _AUDIO in archive.namelist():
                timeline.tape = _tape(archive, timeline.duration_s, stop)
    except NewerFormatError as error:
        raise TonemoodError(f"The timeline {path} {error}") from None
    except OSError as error:
        raise TonemoodError(f"Cannot read the timeline {path}: {error.strerror or error}. Check the path.") from error
    except (*_UNREADABLE, *_MALFORMED) as error:
        cause = f"missing: {error}" if isinstance(error, KeyError) else str(error)
        raise TonemoodError(
            f"{path} is damaged or is no timeline ({cause:.200}). Open a copy of it, or its recording."
        ) from error
    return None if stop.is_set() else timeline


def _member(archive: zipfile.ZipFile, name: str, limit_bytes: int) -> bytes:
    size = archive.getinfo(name).file_size
    if size > limit_bytes:
        raise ValueError(f"its {name} is over {limit_bytes:,} bytes")
    with archive.open(name) as member:
        return member.read(size)


def _timeline(document: dict[str, Any], peaks: bytes) -> Timeline:
    labels, source = document["labels"], document["source"]
    if not isinstance(labels, list) or not 2 <= len(set(labels)) == len(labels) <= 256:
        raise ValueError("it needs 2 to 256 different labels")
    if not all(label.isprintable() and 0 < len(label) <= 100 for label in labels):
        raise ValueError("a label is not 1 to 100 printable characters")
    timeline = Timeline(labels, str(document["model"]), None if source is None else str(source))
    timeline.extend(peaks, [])
    previous_end = 0.0
    for number, row in enumerate(document["utterances"], 1):
        start, end = float(row["start"]), float(row["end"])
        if not max(previous_end - 0.1, 0) <= start <= end <= timeline.duration_s + 5:
            raise ValueError(f"utterance {number} is out of order or outside the waveform")
        scores = {label: float(row["scores"][label]) for label in labels}
        if min(scores.values()) < 0 or not math.isclose(sum(scores.values()), 1, abs_tol=0.01):
            raise ValueError(f"the scores of utterance {number} are not probabilities")
        if not isinstance(row["uncertain"], bool):
            raise ValueError(f"`uncertain` in utterance {number} is neither true nor false")
        mood = replace(Mood.from_scores(scores, threshold=0), uncertain=row["uncertain"])
        timeline.extend(b"", [Utterance(start, end, mood)])
        previous_end = end
    return timeline


def _tape(archive: zipfile.ZipFile, duration_s: float, stop: threading.Event) -> Tape:
    tape = Tape()
    with archive.open(_AUDIO) as member, wave.open(member, "rb") as wav:
        if wav.getparams()[:3] != (1, 2, RATE) or wav.getnframes() > (duration_s + 1) * RATE:
            raise ValueError("its audio is not 16-bit mono at 16 kHz, or outlasts the waveform")
        while not stop.is_set() and (pcm := wav.readframes(_BLOCK)):
            tape.write(tape.frames, pcm)
    return tape
