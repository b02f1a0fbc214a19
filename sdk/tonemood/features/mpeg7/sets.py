"""The MPEG-7 descriptors as a series, as statistics, and as the utterance vector of the MPEG-7 paper."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from tonemood.arrays import Floats
from tonemood.features import statistics
from tonemood.features.analysis import Analysis, hop_power
from tonemood.features.loudness import loudness
from tonemood.features.mfcc import mfcc
from tonemood.features.mpeg7 import harmonic, spectral, temporal
from tonemood.features.mpeg7.basis import projection, spectrum_basis, unit_envelope
from tonemood.features.pitch import Pitch, track_pitch
from tonemood.features.sound import Sound
from tonemood.features.table import Table, flattened, joined, scalars, series

Basis: TypeAlias = Sequence[Sequence[float]]
"""One row of 58 bands for each component."""

_COMPONENTS = 5


def mpeg7_series(
    sound: Sound, *, components: int = _COMPONENTS, absolute: int = 0, basis: Basis | None = None
) -> Table:
    """Return the 14 descriptors that vary in time. Without a `basis`, ASP is on the sound's own."""
    analysis = Analysis(sound, absolute)
    pitch = track_pitch(analysis.samples)
    norms, shapes = unit_envelope(analysis)
    vectors = _vectors(basis) if basis else spectrum_basis([shapes], components)
    asp = series(asp=projection(norms, shapes, vectors))
    return joined(every_frame(analysis, pitch), voiced_frames(analysis, pitch), asp)


def mpeg7_statistics(
    sound: Sound, *, components: int = _COMPONENTS, absolute: int = 0, basis: Basis | None = None
) -> Table:
    """Return all 17: the `summary` of each column of `mpeg7_series`, LAT, TC, and the sound's own ASB."""
    analysis = Analysis(sound, absolute)
    pitch = track_pitch(analysis.samples)
    norms, shapes = unit_envelope(analysis)
    own = spectrum_basis([shapes], components)
    asp = series(asp=projection(norms, shapes, _vectors(basis) if basis else own))
    return joined(
        statistics.summary(joined(every_frame(analysis, pitch), asp)),
        statistics.summary(voiced_frames(analysis, pitch), pitch.voiced),
        whole_sound(analysis),
        flattened(series(asb=own)),
    )


def utterance_vector(sound: Sound, *, count: int = 20, covariances: int = 0, absolute: int = 0) -> Table:
    """Return the means and variances of the descriptors, MFCCs and loudness, the same of their differences, LAT and TC.

    The differences' mean is of their absolute values: with signs it would only compare the last frame to the first.
    """
    analysis = Analysis(sound, absolute)
    pitch = track_pitch(analysis.samples)
    everywhere = joined(every_frame(analysis, pitch), mfcc(sound, count=count), loudness(analysis))
    parts = []
    for table, kept in (everywhere, np.ones_like(pitch.voiced)), (voiced_frames(analysis, pitch), pitch.voiced):
        change = statistics.difference(table, kept).suffixed("change")
        parts += [
            statistics.means(table.rows(kept)),
            statistics.covariances(table.rows(kept), full=bool(covariances)),
            statistics.means(Table(change.columns, np.abs(change.values))),
            statistics.covariances(change, full=bool(covariances)),
        ]
    return joined(*parts, whole_sound(analysis))


def fit_basis(sounds: Iterable[Sound], *, components: int = _COMPONENTS, absolute: int = 0) -> Basis:
    """Return ASB over all frames of at least one sound, rounded so that it is short as JSON."""
    shapes = (unit_envelope(Analysis(sound, absolute))[1] for sound in sounds)
    return spectrum_basis(shapes, components).T.astype(np.float64).round(6).tolist()


def every_frame(analysis: Analysis, pitch: Pitch) -> Table:
    """Return a series of AP and ASE in decibels, AWF, ASC, ASS, ASF, SC, AH, and the confidence of AFF."""
    lowest, highest = temporal.waveform(analysis.samples)
    centroid, spread = spectral.centroid_and_spread(analysis.power)
    ratio, upper_limit = harmonic.harmonicity(analysis)
    return series(
        ap=analysis.level_db(hop_power(analysis.samples)),
        awf_min=lowest * analysis.gain,
        awf_max=highest * analysis.gain,
        ase=analysis.level_db(spectral.envelope(analysis.power)[:, :-1]),  # The band above 8 kHz is empty.
        asc=centroid,
        ass=spread,
        asf=spectral.flatness(analysis.power),
        sc=spectral.spectral_centroid(analysis.power),
        ah_ratio=ratio,
        ah_limit=upper_limit,
        aff_confidence=pitch.strength,
    )


def voiced_frames(analysis: Analysis, pitch: Pitch) -> Table:
    """Return a series of AFF in hertz, HSC, HSD, HSS and HSV, which are 0 in unvoiced frames."""
    return joined(series(aff=pitch.hertz), harmonic.harmonic_timbre(analysis.power, pitch))


def whole_sound(analysis: Analysis) -> Table:
    envelope = hop_power(analysis.samples)
    return scalars(lat=temporal.log_attack_time(envelope), tc=temporal.temporal_centroid(envelope))


def _vectors(basis: Basis) -> Floats:
    return np.array(basis, np.float32).T.copy()
