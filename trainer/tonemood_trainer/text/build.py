"""Trains the text model on GoEmotions, real requests and generated sentences."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor

from tonemood.cli.console import note
from tonemood.mood import NEUTRAL
from tonemood.storage import replacing
from tonemood.text.transcript import spoken_words
from tonemood_trainer.text.export import write_text_model
from tonemood_trainer.text.goemotions import LABELS, Sentence, read_goemotions
from tonemood_trainer.text.learning import Learner
from tonemood_trainer.text.lexicon import choose_vocabulary, read_word_vectors, starting_vectors
from tonemood_trainer.text.network import COMMENT, Scorer, TextNetwork
from tonemood_trainer.text.patterns import Patterns
from tonemood_trainer.text.requests import Requests
from tonemood_trainer.text.scoring import f1_by_label, top_label

_PATTERN_SHARE = 2.8  # Sentences drawn afresh in each epoch, for each comment.
_SPECIALIST_EPOCHS = 0.4  # As a share of the general network's. With no fresh sentences, it overfits sooner.


def train_text(folder: Path, requests: Requests, *, vectors: str, epochs: int, seed: int, out: Path) -> None:
    comments, development = read_goemotions(folder, "train"), read_goemotions(folder, "dev")
    rng = Random(seed)
    torch.manual_seed(seed)
    patterns, source = Patterns(comments, requests, rng), read_word_vectors(vectors)
    asked = [text for text in requests.train if not patterns.is_held_out(text)]
    real = comments + [Sentence(text, frozenset([NEUTRAL]), to_assistant=True) for text in asked]
    uses = Counter(word for sentence in real for word in spoken_words(sentence.text))
    swear_words = sorted(patterns.swear_words, key=lambda word: (-uses[word], word))
    vocabulary = choose_vocabulary(uses, patterns.words, source)
    start = starting_vectors(list(vocabulary.evidence), source)

    general, specialist = TextNetwork(start, 2, len(LABELS), 4, 0.2), TextNetwork(start, 1, len(LABELS), 2, 0.3)
    scorer = Scorer(general, specialist, len(LABELS))
    learner = Learner(vocabulary, swear_words, rng)
    learner.fit(scorer.general, "general", lambda: real + patterns.draw(round(_PATTERN_SHARE * len(comments))), epochs)
    learner.fit(scorer.specialist, "comment", lambda: comments, math.ceil(_SPECIALIST_EPOCHS * epochs))
    note(f"Macro-F1 {_fit_bias(scorer, learner.batches(development)):.3f} on the development comments")

    sizes = {"goemotions": len(comments), "requests": len(asked)}
    trained_on = sizes | {"vectors": Path(vectors).name, "epochs": epochs, "seed": seed}
    with replacing(out) as partial:
        write_text_model(scorer, vocabulary, swear_words, trained_on, partial)


@torch.no_grad()
def _fit_bias(scorer: Scorer, batches: Iterable[tuple[Tensor, Tensor]]) -> float:
    """Favour each label by a multiple of its rarity, for the top label's best macro-F1. Return that F1.

    One number is fitted, because the rare labels have too few sentences for one each.
    """
    rows = [(scorer.general(words), scorer.specialist(words), truth[:, COMMENT]) for words, truth in batches]
    general, specialist, truth = (torch.cat(column) for column in zip(*rows, strict=True))
    rarity = -truth.float().mean(0).clamp(min=1e-3).log()

    def apply(strength: float) -> float:
        scorer.comment_bias.copy_(strength * rarity)
        return float(f1_by_label(top_label(scorer.mix(general, specialist).numpy()), truth.numpy()).mean())

    return apply(max(np.linspace(0, 0.8, 9), key=apply))
