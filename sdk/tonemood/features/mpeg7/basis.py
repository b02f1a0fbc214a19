"""The spectrum's basis and the projection onto it: ASB and ASP."""

from collections.abc import Iterable

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.analysis import Analysis, project
from tonemood.features.mpeg7.spectral import envelope

_PER_OCTAVE = 8


def unit_envelope(analysis: Analysis) -> tuple[Floats, Floats]:
    """Return the (frames,) norms of ASE in decibels at 1/8 octave, and its (frames, 58) rows scaled to norm 1."""
    levels = analysis.level_db(envelope(analysis.power, _PER_OCTAVE))
    norms = np.sqrt(np.einsum("fb,fb->f", levels, levels))
    return norms, levels / np.maximum(norms, 1e-6)[:, None]


def spectrum_basis(shapes: Iterable[Floats], components: int) -> Floats:
    """ASB: return (58, components), the first right singular vectors of all the (frames, 58) arrays stacked.

    They are found from the sum of the arrays' Gram matrices, so memory does not grow with the corpus.
    Each vector has the sign that makes its largest entry positive.
    """
    gram = sum(rows.T @ rows for rows in (shape.astype(np.float64) for shape in shapes))
    vectors = np.linalg.eigh(gram)[1][:, : -components - 1 : -1]
    return (vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), range(components)])).astype(np.float32)


def projection(norms: Floats, shapes: Floats, basis: Floats) -> Floats:
    """ASP: return (frames, 1 + components), each frame's norm and then its coordinates."""
    return np.column_stack([norms, project(shapes, basis)])
