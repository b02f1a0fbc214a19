"""The speech check's network: causal, indifferent to gain, and about 45,000 weights."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from tonemood.features.mel import BANDS
from tonemood.speech import STEP_FRAMES
from tonemood.speech.check import CONTEXT_STEPS
from tonemood_trainer.speech_check.scenes import SILENCE

_DILATIONS = (1, 2, 4, 8)
_PEAK_STEPS = CONTEXT_STEPS - 2 * sum(_DILATIONS)  # The second convolution uses the one step that is left.
_RANGE = 13.0  # In natural logarithms of power: 56 dB.
_SILENT_PEAK = math.log(SILENCE) + _RANGE
_WIDTH = 48


class SpeechCheckNetwork(nn.Module):
    """Every layer is a 2-D convolution over (bands, steps): onnxruntime then keeps one fast layout throughout."""

    def __init__(self) -> None:
        super().__init__()
        # Convolving along frequency lets what is learnt about one pitch serve for the others.
        self.spectrum = nn.Sequential(
            nn.Conv2d(STEP_FRAMES, 16, (5, 1), (2, 1), (2, 0), bias=False),
            nn.BatchNorm2d(16),
            nn.ReLU(),
            nn.ZeroPad2d((1, 0, 0, 0)),
            nn.Conv2d(16, 16, (3, 2), (2, 1), (1, 0), bias=False),
            nn.BatchNorm2d(16),
            nn.ReLU(),
        )
        self.squeeze = nn.Conv2d(16, _WIDTH, (BANDS // 4, 1))
        self.context = nn.ModuleList(
            nn.Sequential(
                nn.ZeroPad2d((2 * dilation, 0, 0, 0)),
                nn.Conv2d(_WIDTH, _WIDTH, (1, 3), dilation=(1, dilation), bias=False),
                nn.BatchNorm2d(_WIDTH),
                nn.ReLU(),
            )
            for dilation in _DILATIONS
        )
        self.decide = nn.Conv2d(_WIDTH, 1, 1)

    def forward(self, log_mel: Tensor) -> Tensor:
        """(batch, 4 * steps, 80) natural logarithms in, (batch, steps) logits out."""
        steps = log_mel.reshape(len(log_mel), -1, STEP_FRAMES * BANDS)
        peaks = functional.pad(steps.amax(dim=2)[:, None], (_PEAK_STEPS - 1, 0), value=-1e3)
        # Nothing counts as a peak that is not above digital silence, so that silence lies on the floor.
        recent_peak = functional.max_pool1d(peaks, _PEAK_STEPS, 1).clamp(min=_SILENT_PEAK).transpose(1, 2)
        level = functional.relu(steps - (recent_peak - _RANGE))
        planes = self.spectrum(level.transpose(1, 2).reshape(len(level), STEP_FRAMES, BANDS, -1))
        hidden = functional.relu(self.squeeze(planes))
        for layer in self.context:
            hidden = hidden + layer(hidden)
        return self.decide(hidden).flatten(1)


class Deployed(nn.Module):
    """As the SDK calls it: mel power in, probabilities out."""

    def __init__(self, network: SpeechCheckNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, mel: Tensor) -> Tensor:
        return torch.sigmoid(self.network(torch.log(mel + SILENCE)))
