"""One vector of the hand-made features that tell most about emotion."""

from tonemood.features.mpeg7.sets import utterance_vector
from tonemood.features.prosody import prosody_statistics
from tonemood.features.sound import Sound
from tonemood.features.table import Table, joined


def handmade(sound: Sound, *, absolute: int = 0) -> Table:
    return joined(utterance_vector(sound, absolute=absolute), prosody_statistics(sound, absolute=absolute))
