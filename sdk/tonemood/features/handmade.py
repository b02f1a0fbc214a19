"""One long vector of hand-made features, for the best that an SVM can do without a network."""

from tonemood.features import statistics
from tonemood.features.analysis import Analysis
from tonemood.features.loudness import loudness
from tonemood.features.mfcc import mfcc
from tonemood.features.mpeg7.harmonic import harmonic_timbre
from tonemood.features.mpeg7.sets import every_frame, whole_sound
from tonemood.features.pitch import track_pitch
from tonemood.features.prosody import excitation, intonation, resonances, timing
from tonemood.features.sound import Sound
from tonemood.features.table import Table, joined
from tonemood.features.timbre import spectral_shape, voice_quality


def handmade(sound: Sound, *, absolute: int = 0) -> Table:
    """Return the spread, speed and rhythm of about a hundred series, with voiced and unvoiced frames apart."""
    analysis = Analysis(sound, absolute)
    pitch, power = track_pitch(analysis.samples), analysis.power
    everywhere = joined(
        every_frame(analysis, pitch),
        mfcc(sound),
        loudness(analysis),
        spectral_shape(power),
        excitation(analysis, pitch).without("voicing"),  # It is the confidence of AFF.
    )
    voice = joined(intonation(pitch), resonances(analysis), harmonic_timbre(power, pitch), voice_quality(power, pitch))
    voiced = everywhere.rows(pitch.voiced).suffixed("voiced")
    return joined(
        statistics.percentiles(everywhere),
        statistics.slopes(everywhere),
        statistics.modulation(everywhere),
        statistics.moments(voiced),
        statistics.thirds(voiced),
        statistics.moments(everywhere.rows(~pitch.voiced).suffixed("unvoiced")),
        statistics.summary(voice, pitch.voiced),
        statistics.thirds(voice.rows(pitch.voiced)),
        timing(analysis, pitch),
        whole_sound(analysis),
    )
