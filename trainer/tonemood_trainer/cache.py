"""What is dear to compute, kept on disk under a digest of the content and the settings that it depends on."""

import hashlib
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from tonemood.arrays import Floats
from tonemood.audio import SAMPLE_RATE
from tonemood.audio.files import read_mono
from tonemood.errors import TonemoodError
from tonemood.storage import replacing
from tonemood_trainer.corpora.clip import Clip

_OVERRUN_S = 1.0  # People round an end up.


def cache_folder() -> Path:
    return Path(os.environ.get("TONEMOOD_CACHE") or user_cache_path("tonemood"))


def digest(*parts: object) -> str:
    """Return a short name that depends on the `repr` of each part."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def cached(path: Path, write: Callable[[Path], object]) -> Path:
    """Return `path`, having had `write` make it if it was missing."""
    if not path.exists():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TonemoodError(
                f"Cannot make {error.filename}: {error.strerror}. Set TONEMOOD_CACHE to a writable folder."
            ) from error
        with replacing(path) as partial:
            write(partial)
    return path


def file_digest(path: Path) -> str:
    """Return a name that depends on the file's content alone."""
    try:
        status = path.stat()
        return _file_digest(path.absolute(), (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise TonemoodError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


@lru_cache(maxsize=256)  # A manifest may cut hundreds of clips from one long recording.
def _file_digest(path: Path, _version: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def decoded(path: Path) -> Path:
    """Return a .npy file with the recording's mono samples at 16 kHz."""
    return cached(cache_folder() / "audio-1" / f"{file_digest(path)}.npy", lambda to: np.save(to, read_mono(path)))


def decoded_clip(clip: Clip) -> Path:
    """As `decoded`, for the clip's part of its file."""
    whole = decoded(clip.path)
    if not clip.start and clip.end is None:
        return whole
    samples = np.load(whole, mmap_mode="r")
    length_s = len(samples) / SAMPLE_RATE
    if clip.start >= length_s or (clip.end or 0) > length_s + _OVERRUN_S:
        raise TonemoodError(f"{clip} runs past the recording's {length_s:.1f} s. Give start and end in seconds.")
    start, end = round(clip.start * SAMPLE_RATE), round((clip.end or length_s) * SAMPLE_RATE)
    return cached(whole.with_stem(digest(whole.name, start, end)), lambda to: np.save(to, samples[start:end]))


def load(source: Path | Clip) -> Floats:
    """Return the mono samples at 16 kHz of a recording, or of a clip's part of one."""
    return np.load(decoded_clip(source) if isinstance(source, Clip) else decoded(source))
