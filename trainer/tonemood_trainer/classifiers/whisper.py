"""Whisper's encoder (Radford et al. 2022), run on the speech's own length instead of 30 s."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import torch
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional

from tonemood.errors import TonemoodError, check_whole
from tonemood_trainer.networks.network import Network, States, blank_padding, halve, neighbours, within
from tonemood_trainer.networks.pruning import least_squares, linear, most_telling

_PREFIX = "model.encoder."
_HEAD_SIZE = 64
_PRUNING_FRAMES = 200


def _only(layer: nn.Linear, outputs: Tensor) -> nn.Linear:
    return linear(layer.weight[outputs], layer.bias[outputs])


class _Weights:
    """Makes layers from the tensors under a prefix."""

    def __init__(self, tensors: dict[str, Tensor], prefix: str = "") -> None:
        self.tensors = {
            name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)
        }

    def linear(self, *names: str) -> nn.Linear:
        """Several names give one layer with their outputs side by side."""
        weights = [self.tensors[f"{name}.weight"] for name in names]
        biases = [self.tensors.get(f"{name}.bias", torch.zeros(len(weights[0]))) for name in names]
        weight = torch.cat(weights)
        # A convolution's (out, in, 3) weights are laid out as `neighbours` lays out its steps.
        return linear(weight.transpose(1, 2).flatten(1) if weight.ndim == 3 else weight, torch.cat(biases))

    def norm(self, name: str) -> nn.LayerNorm:
        layer = nn.LayerNorm(len(self.tensors[f"{name}.bias"]))
        layer.load_state_dict({part: self.tensors[f"{name}.{part}"] for part in ("weight", "bias")})
        return layer


class _Layer(nn.Module):
    def __init__(self, weights: _Weights) -> None:
        super().__init__()
        self.attention_norm = weights.norm("self_attn_layer_norm")
        self.attention_in = weights.linear("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")
        self.attention_out = weights.linear("self_attn.out_proj")
        self.units_norm = weights.norm("final_layer_norm")
        self.units_in, self.units_out = weights.linear("fc1"), weights.linear("fc2")

    def attend(self, hidden: Tensor, lengths: Tensor | None) -> Tensor:
        batch, heads = len(hidden), self.attention_in.out_features // (3 * _HEAD_SIZE)
        projected = self.attention_in(self.attention_norm(hidden))
        query, key, value = projected.reshape(batch, -1, 3 * heads, _HEAD_SIZE).transpose(1, 2).split(heads, dim=1)
        scores = query @ key.transpose(2, 3) * _HEAD_SIZE**-0.5
        if lengths is not None:
            scores = scores.masked_fill(~within(lengths, hidden.shape[1])[:, None, None], -torch.inf)
        return (scores.softmax(dim=3) @ value).transpose(1, 2).reshape(batch, -1, heads * _HEAD_SIZE)

    def units(self, hidden: Tensor) -> Tensor:
        return functional.gelu(self.units_in(self.units_norm(hidden)))

    def forward(self, hidden: Tensor, lengths: Tensor | None) -> Tensor:
        hidden = hidden + self.attention_out(self.attend(hidden, lengths))
        return hidden + self.units_out(self.units(hidden))

    def prune(self, hidden: Tensor, whole: Tensor, heads: int | None, units: int | None) -> tuple[Tensor, Tensor]:
        """Given what reaches this layer in the pruned encoder and in the whole one, return what leaves it in each.

        It is refitted towards the whole encoder's states, so it also mends what the layers before it lost.
        """
        midway = whole + self.attention_out(self.attend(whole, None))
        whole = midway + self.units_out(self.units(midway))

        attended = self.attend(hidden, None)
        width = attended.shape[2]
        kept = most_telling(attended, midway - hidden, heads or width // _HEAD_SIZE, _HEAD_SIZE)
        self.attention_in = _only(self.attention_in, torch.cat([kept, kept + width, kept + 2 * width]))
        self.attention_out = least_squares(attended[..., kept], midway - hidden)
        hidden = hidden + self.attention_out(attended[..., kept])

        active = self.units(hidden)
        kept = most_telling(active, whole - hidden, units or active.shape[2])
        self.units_in, self.units_out = _only(self.units_in, kept), least_squares(active[..., kept], whole - hidden)
        return hidden + self.units_out(active[..., kept]), whole


class Encoder(nn.Module):
    frequencies: Tensor

    def __init__(self, tensors: dict[str, Tensor], layers: int, halve_before: Sequence[int]) -> None:
        super().__init__()
        weights = _Weights(tensors)
        self._halve_before = halve_before
        self.first, self.second = weights.linear("conv1"), weights.linear("conv2")
        self.layers = nn.ModuleList(_Layer(_Weights(tensors, f"layers.{index}.")) for index in range(layers))
        self.norm = weights.norm("layer_norm")
        self.dimension = self.first.out_features
        # Whisper's positions are fixed sinusoids, so they are computed and need no room in the file.
        self.register_buffer("frequencies", torch.logspace(0, -4, self.dimension // 2), persistent=False)

    def channels(self, features: Tensor) -> Tensor:
        return functional.gelu(self.first(neighbours(features, 1)))

    def steps(self, channels: Tensor, lengths: Tensor | None) -> States:
        """Return what the first layer is given."""
        hidden = functional.gelu(self.second(neighbours(channels, 2)))
        lengths = None if lengths is None else (lengths + 1) // 2
        frequencies, start, size = self.frequencies, 0.0, torch.ones_like(self.frequencies)
        if 0 in self._halve_before:
            # The mean of two neighbouring positions is a sinusoid too, so only half as many need computing.
            hidden, lengths = halve(hidden, lengths)
            frequencies, start, size = 2 * frequencies, 0.25, (frequencies / 2).cos()
        angles = (torch.arange(hidden.shape[1], device=hidden.device)[:, None] + start) * frequencies
        return hidden + torch.cat([angles.sin(), angles.cos()], dim=1) * size.repeat(2), lengths

    def forward(self, features: Tensor, lengths: Tensor | None) -> tuple[States, States]:
        """Return the first layer's states and the last's."""
        hidden, lengths = self.steps(blank_padding(self.channels(features), lengths), lengths)
        states = []
        for index, layer in enumerate(self.layers):
            if index and index in self._halve_before:
                hidden, lengths = halve(hidden, lengths)
            hidden = layer(hidden, lengths)
            states.append((hidden, lengths))
        return states[0], (self.norm(hidden), lengths)

    @torch.no_grad()
    def prune(self, features: Tensor, channels: int | None, heads: int | None, units: int | None) -> None:
        active = self.channels(features)
        whole, wanted = self.steps(active, None)[0], self.second(neighbours(active, 2))
        kept = most_telling(active[:, ::2], wanted, channels or self.dimension)
        self.first, self.second = _only(self.first, kept), least_squares(neighbours(active[..., kept], 2), wanted)
        hidden, _ = self.steps(active[..., kept], None)
        for index, layer in enumerate(self.layers):
            if index and index in self._halve_before:
                hidden, whole = halve(hidden, None)[0], halve(whole, None)[0]
            hidden, whole = cast(_Layer, layer).prune(hidden, whole, heads, units)


class Whisper(Network):
    def __init__(self, encoder: Encoder, classes: int, pruned_to: tuple[int | None, int | None, int | None]) -> None:
        super().__init__(2 * encoder.dimension, classes)
        self.pretrained = encoder
        self._pruned_to = pruned_to

    def adapt(self, frames: Tensor) -> None:
        if any(self._pruned_to):
            length = min(_PRUNING_FRAMES, len(frames))
            self.pretrained.prune(frames.unfold(0, length, length).transpose(1, 2)[::2], *self._pruned_to)

    def encode(self, features: Tensor, lengths: Tensor | None) -> States:
        return self.encode_twice(features, lengths)[1]

    def encode_twice(self, features: Tensor, lengths: Tensor | None) -> tuple[States, States]:
        return self.pretrained(features, lengths)


def build(
    width: int,
    classes: int,
    *,
    source: str = "openai/whisper-tiny",
    layers: int | None = None,
    halve_before: Sequence[int] = (),
    channels: int | None = None,
    heads: int | None = None,
    units: int | None = None,
) -> Network:
    """`source` is a name on the Hugging Face hub, or a folder with its model.safetensors.

    The first `layers` are kept. They see 50 steps a second, and half as many from each in `halve_before` on.
    Before training, the first convolution is pruned to `channels`, and each layer to `heads` and feed-forward `units`.
    """
    encoder = read_encoder(source, width, layers, halve_before)
    size = encoder.dimension
    pruned_to = (
        channels and check_whole("channels", channels, 1, size),
        heads and check_whole("heads", heads, 1, size // _HEAD_SIZE),
        units and check_whole("units", units, 1, cast(_Layer, encoder.layers[0]).units_in.out_features),
    )
    return Whisper(encoder, classes, pruned_to)


def read_encoder(source: str, width: int, layers: int | None, halve_before: Sequence[int] = ()) -> Encoder:
    try:
        path = (
            Path(source, "model.safetensors") if Path(source).is_dir() else hf_hub_download(source, "model.safetensors")
        )
        with safe_open(path, "pt") as file:
            names = [name for name in file.keys() if name.startswith(_PREFIX)]  # noqa: SIM118 (not a mapping)
            tensors = {name.removeprefix(_PREFIX): file.get_tensor(name).float() for name in names}
    except (OSError, ValueError, SafetensorError) as error:  # The hub's own errors are of the first two kinds.
        raise TonemoodError(
            f"Cannot get Whisper's weights from {source} ({error}). Check the connection, or set `source` in "
            "the recipe to a folder that holds its model.safetensors."
        ) from error
    depth = sum(name.endswith("fc1.bias") for name in tensors)
    if not depth or tensors["conv1.weight"].shape[1] != width:
        raise TonemoodError(f"{source} is no Whisper model with {width} mel bands. Use openai/whisper-tiny.")
    return Encoder(tensors, check_whole("layers", layers or depth, 1, depth), halve_before)
