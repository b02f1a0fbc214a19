"""Reading and writing users' files: bounded on the way in, atomic on the way out."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from tonemood.errors import TonemoodError

PathLike: TypeAlias = str | os.PathLike[str]


def read_bounded(path: PathLike, kind: str, limit_bytes: int) -> bytes:
    """Return the whole file, refusing one over the limit before reading it. `kind` names it in errors."""
    try:
        with Path(path).open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limit_bytes
            content = b"" if too_large else file.read(limit_bytes + 1)
    except OSError as error:
        raise TonemoodError(f"Cannot read the {kind} {path}: {error.strerror}. Check the path.") from error
    except ValueError as error:
        raise TonemoodError(f"{str(path)!r} cannot be the name of a {kind}. Check the path.") from error
    if too_large or len(content) > limit_bytes:
        raise TonemoodError(f"{path} is over {limit_bytes:,} bytes, too large for a {kind}. Check the path.")
    return content


def parse_versioned(text: str | bytes, version: int) -> dict[str, Any]:
    """Parse a JSON object whose `format` is at most `version`. Raises ValueError if it is anything else."""
    try:
        document = json.loads(text, object_hook=_Object)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    if not isinstance(document, dict) or type(document.get("format")) is not int or document["format"] < 1:
        raise ValueError("it has no format version")
    if document["format"] > version:
        raise NewerFormatError(
            f"has format {document['format']}, newer than the {version} that this release reads. Upgrade tonemood."
        )
    return document


class _Object(dict[str, Any]):
    def __missing__(self, key: str) -> NoReturn:
        raise ValueError(f"{key!r} is missing")


class NewerFormatError(Exception):
    """A file from a later release. The message completes a sentence that begins with the file's name."""


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only if the block succeeds."""
    target = Path(os.path.realpath(path))
    if os.path.exists(target) and not target.is_file():  # noqa: PTH110 (never raises)
        raise TonemoodError(f"Cannot write {path}: it is a folder, a device or a pipe. Give the name of a file.")
    partial = target.parent / f".{os.urandom(8).hex()}.partial{target.suffix}"
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise TonemoodError(
            f"Cannot write {path}: {error.strerror}. Choose a writable folder with free space."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()
