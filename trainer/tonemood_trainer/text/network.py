"""The text network: word vectors, GRUs in both directions, and the maximum over the words."""

import torch
from torch import Tensor, nn

_WIDTH, _HIDDEN = 64, 96
_TOWARDS_COMMENTS = 1.0  # In logits. Most of the training sentences are talk, which biases the choice.
COMMENT, TALK = 0, 1
"""The two kinds of text. A question is curiosity in a comment, and in talk to an assistant only a question."""


class WordVectors(nn.Module):
    """A learnt projection of fixed vectors, which also serves words unseen in training, plus each word's own shift."""

    def __init__(self, start: Tensor) -> None:
        super().__init__()
        self.fixed = nn.Embedding.from_pretrained(start)
        self.project = nn.Linear(start.shape[1], _WIDTH)
        self.shift = nn.Embedding.from_pretrained(torch.zeros(len(start), _WIDTH), freeze=False, sparse=True)

    def forward(self, words: Tensor) -> Tensor:
        return self.project(self.fixed(words)) + self.shift(words)


class PackedVectors(nn.Module):
    """The same vectors as one int8 table, with a scale for each word."""

    def __init__(self, vectors: WordVectors) -> None:
        super().__init__()
        table = vectors(torch.arange(vectors.fixed.num_embeddings)).detach()
        self.scale = nn.Buffer(table.abs().amax(1, keepdim=True).clamp(min=1e-6) / 127)
        self.table = nn.Buffer((table / self.scale).round().to(torch.int8))

    def forward(self, words: Tensor) -> Tensor:
        return self.table[words].float() * self.scale[words]


class Reader(nn.Module):
    def __init__(self, outputs: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.gru = nn.GRU(_WIDTH, _HIDDEN, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * _HIDDEN, outputs)

    def forward(self, vectors: Tensor) -> Tensor:
        states, _ = self.gru(self.dropout(vectors))
        return self.head(self.dropout(states.max(1).values))


class TextNetwork(nn.Module):
    """Scores each label for each of the first `kinds` of text, so that one kind's habits do not bend the other's.

    Its readers share the vectors, which take most of the file. Each learns by itself, so their slips seldom coincide.
    """

    def __init__(self, start: Tensor, kinds: int, labels: int, readers: int, dropout: float) -> None:
        super().__init__()
        self.kinds = kinds
        self.vectors: nn.Module = WordVectors(start)
        self.readers = nn.ModuleList(Reader(kinds * labels, dropout) for _ in range(readers))

    def opinions(self, words: Tensor) -> list[Tensor]:
        """(sentences, words) numbers in, each reader's (sentences, kinds * labels) logits out."""
        vectors = self.vectors(words)
        return [reader(vectors) for reader in self.readers]

    def forward(self, words: Tensor) -> Tensor:
        """Return (sentences, kinds, labels) logits."""
        return torch.stack(self.opinions(words)).mean(0).reshape(words.shape[0], self.kinds, -1)


class Scorer(nn.Module):
    """Gives each label's probability.

    The `general` network knows both kinds of text, and says which this is. Learning the talk costs it accuracy on
    comments, so there it is averaged with a `specialist` that has seen nothing else.
    """

    def __init__(self, general: TextNetwork, specialist: TextNetwork, labels: int) -> None:
        super().__init__()
        self.general, self.specialist = general, specialist
        self.kind_bias = nn.Buffer(torch.tensor([_TOWARDS_COMMENTS, 0]))
        self.comment_bias = nn.Buffer(torch.zeros(labels))

    def forward(self, words: Tensor) -> Tensor:
        return self.mix(self.general(words), self.specialist(words))

    def mix(self, general: Tensor, specialist: Tensor) -> Tensor:
        kind = (general.logsumexp(2) + self.kind_bias).softmax(1)
        comment = (general[:, COMMENT] + specialist[:, COMMENT]) / 2 + self.comment_bias
        return kind[:, COMMENT, None] * comment.softmax(1) + kind[:, TALK, None] * general[:, TALK].softmax(1)
