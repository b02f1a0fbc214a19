"""A user's recordings: a folder for each label, with a folder for each speaker inside if they are known."""

import unicodedata
from pathlib import Path

from tonemood.errors import TonemoodError
from tonemood_trainer.corpora.clip import Clip

OWN = "own"


def plain_name(name: str) -> str:
    """Names that differ only in letter case, in spacing or in how their letters are coded are one label or speaker."""
    return " ".join(unicodedata.normalize("NFKC", name).lower().split())


def read(paths: list[Path], root: Path) -> list[Clip]:
    clips = []
    for path in paths:
        folders = [plain_name(part) for part in path.relative_to(root).parts[:-1]]
        if not folders:
            raise TonemoodError(
                f"{path} has no label. Put each recording in a folder named for its label, "
                f"such as {root / 'happy' / path.name}, or list them in a CSV file."
            )
        clips.append(Clip(path, folders[0], OWN, folders[1] if len(folders) > 1 else None))
    return clips
