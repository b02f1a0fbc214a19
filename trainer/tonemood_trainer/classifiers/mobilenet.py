"""A MobileNet-style network: two small convolutions over the spectrum, then inverted residual blocks in time."""

from collections.abc import Sequence

from torch import Tensor, nn

from tonemood.errors import TonemoodError
from tonemood_trainer.networks.network import Network, States, blank_padding, halve


class InvertedResidual(nn.Module):
    """A depthwise convolution in time, then an expansion and a projection, which run as int8 products."""

    def __init__(self, dimension: int, expansion: int, kernel: int) -> None:
        super().__init__()
        # As a 2-D convolution it gets onnxruntime's vectorised depthwise kernel.
        self.depthwise = nn.Conv2d(dimension, dimension, (1, kernel), padding=(0, kernel // 2), groups=dimension)
        self.pointwise = nn.Sequential(
            nn.LayerNorm(dimension),
            nn.Linear(dimension, expansion * dimension),
            nn.ReLU(),
            nn.Linear(expansion * dimension, dimension),
        )

    def forward(self, hidden: Tensor) -> Tensor:
        mixed = self.depthwise(hidden[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return hidden + self.pointwise(mixed.squeeze(1))


class MobileNet(Network):
    def __init__(
        self,
        width: int,
        classes: int,
        channels: int,
        dimension: int,
        blocks: int,
        halve_before: Sequence[int],
        frames: int,
    ) -> None:
        super().__init__(2 * dimension, classes)
        self._halve_before, self._frames = halve_before, frames
        self.spectrum = nn.Sequential(
            nn.Conv2d(1, 16, 5, (frames // 2, 2), 2, bias=False),
            nn.BatchNorm2d(16),
            nn.ReLU(),
            nn.Conv2d(16, channels, 3, 2, 1, bias=False),
            nn.BatchNorm2d(channels),
            nn.ReLU(),
        )
        self._size = channels * -(-width // 4)
        self.squeeze = nn.Sequential(nn.Linear(self._size, dimension), nn.LayerNorm(dimension))
        self.blocks = nn.ModuleList(InvertedResidual(dimension, 2, 7) for _ in range(blocks))
        self.norm = nn.LayerNorm(dimension)

    def encode(self, features: Tensor, lengths: Tensor | None) -> States:
        spectra = self.spectrum(features[:, None]).permute(0, 2, 3, 1)
        hidden = self.squeeze(spectra.reshape(len(features), -1, self._size))
        lengths = None if lengths is None else (lengths + self._frames - 1) // self._frames
        for index, block in enumerate(self.blocks):
            if index in self._halve_before:
                hidden, lengths = halve(hidden, lengths)
            hidden = block(blank_padding(hidden, lengths))
        return self.norm(hidden), lengths


def build(
    width: int,
    classes: int,
    *,
    channels: int = 32,
    dimension: int = 160,
    blocks: int = 6,
    halve_before: Sequence[int] = (2,),
    frames: int = 4,
) -> Network:
    """Blocks see a step for every 4, 6 or 8 `frames`, and half as many from each block in `halve_before` on."""
    if frames not in (4, 6, 8):
        raise TonemoodError(f"frames must be 4, 6 or 8, not {frames!r:.40}.")
    return MobileNet(width, classes, channels, dimension, blocks, halve_before, int(frames))
