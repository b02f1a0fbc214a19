"""The network of "Human Vocal Sentiment Analysis" (Table 1), and the variants that the paper tried."""

from torch import Tensor, nn
from torch.nn import functional

from tonemood.errors import check_range, check_whole
from tonemood_trainer.networks.network import Network

_FRAMES = 26
_DENSE_UNITS = 512


class DropConnect(nn.Linear):
    """Drops weights instead of units while it trains (Wan et al. 2013), with one mask for each batch."""

    def __init__(self, inputs: int, outputs: int, share: float) -> None:
        super().__init__(inputs, outputs)
        self._share = share

    def forward(self, hidden: Tensor) -> Tensor:
        return functional.linear(hidden, functional.dropout(self.weight, self._share, self.training), self.bias)


class Block(nn.Module):
    """Two convolutions, pooling and dropout. The 1-D form is a picture one row high, padded in both convolutions."""

    def __init__(self, inputs: int, outputs: int, flat: bool, batch_norm: bool, residual: bool) -> None:
        super().__init__()
        kernel, self._flat = (1, 3) if flat else (3, 3), flat
        same = (kernel[0] // 2, 1)
        norm = nn.BatchNorm2d if batch_norm else nn.Identity
        self.convolutions = nn.Sequential(
            nn.Conv2d(inputs, outputs, kernel, padding=same),
            norm(outputs),
            nn.ReLU(),
            nn.Conv2d(outputs, outputs, kernel, padding=same if flat else 0),
            norm(outputs),
        )
        self.skip = nn.Conv2d(inputs, outputs, 1) if residual else None
        self.finish = nn.Sequential(nn.ReLU(), nn.MaxPool2d((1, 2) if flat else 2), nn.Dropout(0.25))

    def forward(self, picture: Tensor) -> Tensor:
        result = self.convolutions(picture)
        if self.skip:
            result = result + self.skip(picture if self._flat else picture[:, :, 1:-1, 1:-1])
        return self.finish(result)


class Cnn(Network):
    def __init__(
        self, width: int, classes: int, flat: bool, batch_norm: bool, residual: bool, drop_connect: float
    ) -> None:
        super().__init__(_DENSE_UNITS, classes, dropout=0.5, standardise=False)
        self._flat = flat
        cells = _FRAMES // 4 if flat else ((width - 6) // 4) * ((_FRAMES - 6) // 4)
        self.layers = nn.Sequential(
            Block(width if flat else 1, 32, flat, batch_norm, residual),
            Block(32, 64, flat, batch_norm, residual),
            nn.Flatten(),
            DropConnect(64 * cells, _DENSE_UNITS, drop_connect),
            nn.ReLU(),
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.xavier_uniform_(layer.weight)  # As Keras does, in which the paper's was written.
                nn.init.zeros_(layer.bias)

    def embed(self, features: Tensor, lengths: Tensor | None) -> Tensor:
        return self.layers(features.transpose(1, 2).unsqueeze(2 if self._flat else 1))


def build(
    width: int,
    classes: int,
    *,
    dimensions: int = 2,
    batch_norm: bool = False,
    residual: bool = False,
    drop_connect: bool | float = False,
) -> Network:
    """`drop_connect` is the share of the dense layer's weights to drop; true means half."""
    flat = check_whole("dimensions", dimensions, 1, 2) == 1
    check_whole("the count of coefficients", width, 1 if flat else 10, 1000)
    share = drop_connect / 2 if isinstance(drop_connect, bool) else check_range("drop_connect", drop_connect, 0, 0.95)
    return Cnn(width, classes, flat, batch_norm, residual, share)
