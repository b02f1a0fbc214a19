"""Chooses the vocabulary, and gives each word its starting vector."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from safetensors import SafetensorError, safe_open
from torch import Tensor

from tonemood.errors import TonemoodError
from tonemood.text.transcript import MASK
from tonemood.text.vocabulary import Vocabulary
from tonemood_trainer.text.written import FOLDER, read_toml

_SIZE = 18_500
_LENGTH = 5  # Of each vector. Longer ones make the projection learn too noisily.
_KEPT_FROM, _COMMON_FROM = 2, 5  # Uses in the training sentences.
_COMMON, _RARE, _SHARED, _FOREIGN = 3, 1, 1, -5  # Evidence for English.
_INNER = "##"  # BERT's mark of a piece that continues a word.
_SPACE = "\u0120"  # GPT-2's mark of one that begins a word.


def read_word_vectors(source: str) -> dict[str, Tensor]:
    """Return a GPT-2 or BERT model's input vectors, the most frequent piece first, spelt as BERT's are.

    `source` is a hub name or a folder.
    """

    def fetch(name: str) -> Path:
        return Path(source, name) if Path(source).is_dir() else Path(hf_hub_download(source, name))

    try:
        try:
            pieces = _respelt(json.loads(fetch("vocab.json").read_bytes()))
        except (FileNotFoundError, EntryNotFoundError):
            pieces = {
                piece: row for row, piece in enumerate(fetch("vocab.txt").read_text("utf-8").split("\n")) if piece
            }
        with safe_open(fetch("model.safetensors"), "pt") as file:
            (name,) = (name for name in file.keys() if name.endswith(("word_embeddings.weight", "wte.weight")))  # noqa: SIM118
            vectors = file.get_tensor(name).float()[list(pieces.values())]
    except (OSError, ValueError, IndexError, SafetensorError) as error:
        raise TonemoodError(
            f"Cannot get word vectors from {source} ({error}). Check the connection, or give --vectors a folder "
            "that holds model.safetensors, with GPT-2's vocab.json or a BERT model's vocab.txt."
        ) from error
    return dict(zip(pieces, torch.nn.functional.normalize(vectors - vectors.mean(0)) * _LENGTH, strict=True))


def _respelt(rows: dict[str, int]) -> dict[str, int]:
    """Of a piece's spellings in upper and lower case, keep the most frequent."""
    pieces: dict[str, int] = {}
    for piece in sorted(rows, key=rows.__getitem__):
        pieces.setdefault((piece[1:] if piece.startswith(_SPACE) else _INNER + piece).lower(), rows[piece])
    return pieces


def choose_vocabulary(uses: Counter[str], needed: Collection[str], pieces: Collection[str]) -> Vocabulary:
    """Keep the `needed` words and those with enough `uses`, then fill up with the most frequent of `pieces`."""
    languages = read_toml(FOLDER / "languages.toml")
    evidence = {word: _COMMON if n >= _COMMON_FROM else _RARE for word, n in uses.most_common() if n >= _KEPT_FROM}
    evidence |= dict.fromkeys(sorted(needed), _COMMON)
    evidence |= dict.fromkeys([*languages["shared"].split(), MASK], _SHARED)
    evidence |= dict.fromkeys(languages["foreign"].split(), _FOREIGN)
    evidence["0"] = 0
    for piece in pieces:
        if len(evidence) < _SIZE and piece.isascii() and piece.isalpha():
            # The shortest are mostly parts of words, in any language.
            evidence.setdefault(piece, _RARE if len(piece) > 4 else 0)
    return Vocabulary(evidence)


def starting_vectors(words: Sequence[str], vectors: dict[str, Tensor]) -> Tensor:
    """Return (1 + words, width). A word that the source spells in pieces gets their mean."""
    blank = torch.zeros_like(next(iter(vectors.values())))

    def pieces(word: str, mark: str = "") -> list[Tensor]:
        for end in range(len(word), 0, -1):
            if mark + word[:end] in vectors:
                return [vectors[mark + word[:end]], *pieces(word[end:], _INNER)]
        return []

    return torch.stack([blank, *(torch.stack(pieces(word) or [blank]).mean(0) for word in words)])
