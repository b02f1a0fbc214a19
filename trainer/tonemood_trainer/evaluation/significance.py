"""Whether several models differ: Friedman's test, then each pair with Holm's correction (Demšar 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.stats import chi2, norm, rankdata

from tonemood.arrays import Floats

LEVEL = 0.05


@dataclass(frozen=True)
class Pair:
    """`p` is corrected for all the pairs."""

    better: str
    worse: str
    p: float


@dataclass(frozen=True)
class Friedman:
    """`ranks` has each model's mean rank over the blocks, where 1 is the best."""

    blocks: int
    statistic: float
    p: float
    ranks: dict[str, float]
    pairs: list[Pair]

    @property
    def differing(self) -> list[Pair]:
        """No pair is said to differ unless the models as a whole do."""
        return [pair for pair in self.pairs if max(pair.p, self.p) < LEVEL]


def friedman(models: Sequence[str], figures: Floats) -> Friedman:
    """`figures` is (blocks, models), and higher is better. Ties share a rank, and the statistic allows for them."""
    blocks, count = figures.shape
    ranks = rankdata(-figures, axis=1)
    centred = ranks - (count + 1) / 2
    spread = (centred**2).sum()
    statistic = float((count - 1) * (centred.sum(axis=0) ** 2).sum() / spread) if spread else 0.0
    p = float(chi2.sf(statistic, count - 1))

    mean = dict(zip(models, ranks.mean(axis=0).tolist(), strict=True))
    pairs = list(combinations(sorted(models, key=mean.__getitem__), 2))
    gaps = np.array([mean[worse] - mean[better] for better, worse in pairs])
    corrected = holm(2 * norm.sf(gaps / np.sqrt(count * (count + 1) / (6 * blocks))))
    tested = [Pair(*pair, value) for pair, value in zip(pairs, corrected.tolist(), strict=True)]
    return Friedman(blocks, statistic, p, mean, sorted(tested, key=lambda pair: pair.p))


def holm(p: Floats) -> Floats:
    """Return the p-values corrected for being tested together, in the order given."""
    order = np.argsort(p)
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
