"""Tells which corpus a folder or a manifest holds, and lists its clips."""

import re
from collections.abc import Iterable
from pathlib import Path

from tonemood.audio.files import AUDIO_SUFFIXES, find_recordings
from tonemood.errors import TonemoodError
from tonemood_trainer.corpora import banglaser, cremad, emodb, folders, manifest, ordinary, ravdess, tess
from tonemood_trainer.corpora.clip import ORDINARY, Clip, NamedCorpus

CORPORA: dict[str, NamedCorpus] = {
    "banglaser": banglaser.CORPUS,
    "cremad": cremad.CORPUS,
    "emodb": emodb.CORPUS,
    "ravdess": ravdess.CORPUS,
    "tess": tess.CORPUS,
}
_KINDS = (*CORPORA, ORDINARY, folders.OWN)


def read_corpora(corpora: Iterable[str | Path]) -> list[Clip]:
    """A clip that is reached twice, under one label, counts once."""
    clips = (clip for corpus in corpora for clip in read_corpus(corpus))
    return list({(clip.path.absolute(), clip.start, clip.end, clip.label): clip for clip in clips}.values())


def read_corpus(corpus: str | Path) -> list[Clip]:
    """Read a manifest or a folder. `kind:folder` says what a folder holds; otherwise its file names do."""
    kind, _, rest = str(corpus).partition(":")
    kind, root = (kind.lower(), Path(rest).expanduser()) if rest and kind.lower() in _KINDS else ("", Path(corpus))
    if root.is_file() and root.suffix.lower() not in AUDIO_SUFFIXES:
        return manifest.read(root)
    paths = find_recordings(root) if root.is_dir() else []
    if not paths:
        raise TonemoodError(
            f"{root} is no folder of recordings. Give a public corpus, a folder with a folder for each label, "
            "or a CSV file of paths and labels."
        )
    kind = kind or _recognise(paths, root)
    if kind == ORDINARY:
        return ordinary.read(paths)
    if kind == folders.OWN:
        return folders.read(paths, root)
    clips = []
    for path in paths:
        clip = CORPORA[kind].parse(path, kind)
        if clip is None:
            raise TonemoodError(f"{path} is not named as the files of {kind} are. Move it out of the corpus.")
        clips.append(clip)
    # Some downloads hold every clip twice, in another folder or another format.
    return CORPORA[kind].describe(list({clip.path.stem: clip for clip in clips}.values()), root)


def _recognise(paths: list[Path], root: Path) -> str:
    parents = {path.parent for path in paths}
    if ORDINARY in (root.resolve().name, root.resolve().parent.name):
        return ORDINARY
    fits = {}
    for kind, corpus in CORPORA.items():
        # A corpus's files that someone has sorted into folders of their own take those folders' labels.
        as_published = len(parents) == 1 or all(
            re.fullmatch(corpus.folder, parent.name, re.IGNORECASE) for parent in parents
        )
        named = sum(corpus.parse(path, kind) is not None for path in paths)
        if as_published and 2 * named > len(paths):
            fits[kind] = named
    if not fits:
        return folders.OWN
    best = [kind for kind, named in fits.items() if named == max(fits.values())]
    if len(best) > 1:
        best = [kind for kind in best if kind in str(root.resolve()).lower()]
    if len(best) != 1:
        raise TonemoodError(
            f"The names in {root} fit {' and '.join(fits)}, whose codes differ. Say which: {next(iter(fits))}:{root}"
        )
    return best[0]
