"""Fits one text network to labelled sentences."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from tonemood.cli.console import note
from tonemood.text.model import WINDOW_WORDS
from tonemood.text.transcript import spoken_words
from tonemood.text.vocabulary import UNKNOWN, Vocabulary
from tonemood_trainer.text.goemotions import Sentence
from tonemood_trainer.text.masking import as_heard
from tonemood_trainer.text.network import COMMENT, TALK, TextNetwork, WordVectors
from tonemood_trainer.text.scoring import truth_table

_BATCH = 96
_PEAK_RATE = 4e-3
_UNKNOWN_SHARE, _STRAY_SHARE = 0.04, 0.03


def _garbled(words: Tensor) -> Tensor:
    """Hide a few words, and swap a few for another sentence's, so that no pattern is learnt only word for word."""
    words = words.where(torch.rand(words.shape) >= _STRAY_SHARE, words.roll(1, 0))
    return words.masked_fill(torch.rand(words.shape) < _UNKNOWN_SHARE, UNKNOWN)


class Learner:
    def __init__(self, vocabulary: Vocabulary, swear_words: Sequence[str], rng: Random) -> None:
        self._vocabulary, self._swear_words, self._rng = vocabulary, swear_words, rng

    def fit(self, network: TextNetwork, name: str, sentences: Callable[[], list[Sentence]], epochs: int) -> None:
        """`sentences` is asked anew for each epoch."""
        assert isinstance(network.vectors, WordVectors)
        sparse = network.vectors.shift.weight
        dense = [weight for weight in network.parameters() if weight.requires_grad and weight is not sparse]
        optimisers = [torch.optim.AdamW(dense, weight_decay=0.05, fused=True), torch.optim.SparseAdam([sparse])]
        network.train()
        for epoch in range(epochs):
            drawn = sentences()
            batches = list(self.batches(self._rng.sample(drawn, len(drawn)), masking=True))
            self._rng.shuffle(batches)
            total = 0.0
            for step, (words, truth) in enumerate(batches):
                targets = (truth / truth.sum((1, 2), keepdim=True))[:, : network.kinds].flatten(1)
                opinions = network.opinions(_garbled(words))
                loss = nn.functional.cross_entropy(
                    torch.cat(opinions), targets.repeat(len(opinions), 1), reduction="sum"
                ) / len(opinions)
                (loss / _BATCH).backward()
                total += loss.item()
                rate = float(np.interp((epoch + step / len(batches)) / epochs, [0, 0.05, 1], [1e-4, _PEAK_RATE, 0]))
                for optimiser in optimisers:
                    optimiser.param_groups[0]["lr"] = rate
                    optimiser.step()
                    optimiser.zero_grad()
            note(f"The {name} network, epoch {epoch + 1} of {epochs}: loss {total / len(drawn):.3f}")
        network.eval()

    def batches(self, sentences: Sequence[Sentence], *, masking: bool = False) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield word numbers, and truth as (sentences, kinds, labels). A batch has one length, so nothing is padded."""
        by_length = defaultdict(list)
        for sentence in sentences:
            words = spoken_words(sentence.text, self._swear_words)[:WINDOW_WORDS]
            numbers = self._vocabulary.numbers(as_heard(words, self._swear_words, self._rng) if masking else words)
            by_length[len(numbers) or 1].append((numbers or [UNKNOWN], sentence))
        for group in by_length.values():
            for start in range(0, len(group), _BATCH):
                rows, members = zip(*group[start : start + _BATCH], strict=True)
                kinds = np.array([TALK if member.to_assistant else COMMENT for member in members])
                truth = truth_table(members)[:, None] & (kinds[:, None] == (COMMENT, TALK))[:, :, None]
                yield torch.tensor(rows), torch.from_numpy(truth)
