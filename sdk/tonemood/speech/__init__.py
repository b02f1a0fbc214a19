"""Finds utterances: webrtcvad proposes speech, a tiny network confirms it, and the segmenter cuts it out."""

from tonemood.audio import SAMPLE_RATE
from tonemood.features.mel import HOP

STEP_FRAMES = 4
STEP = STEP_FRAMES * HOP
"""Samples in one decision about speech."""
STEP_S = STEP / SAMPLE_RATE
