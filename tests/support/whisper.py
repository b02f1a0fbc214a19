import torch
from safetensors.torch import save_file


def random_whisper(folder, heads=1):
    """Save random weights, named and shaped as those of a Whisper with two layers, and return the folder."""
    size = 64 * heads
    shapes = {"conv1": (size, 80, 3), "conv2": (size, size, 3), "layer_norm": (size,)}
    for layer in ("layers.0", "layers.1"):
        shapes |= {f"{layer}.self_attn.{part}_proj": (size, size) for part in ("q", "k", "v", "out")}
        shapes |= {f"{layer}.fc1": (2 * size, size), f"{layer}.fc2": (size, 2 * size)}
        shapes |= {f"{layer}.self_attn_layer_norm": (size,), f"{layer}.final_layer_norm": (size,)}
    torch.manual_seed(0)
    tensors = {f"{name}.weight": 0.1 * torch.randn(shape) + ("norm" in name) for name, shape in shapes.items()}
    tensors |= {f"{name}.bias": torch.zeros(shape[0]) for name, shape in shapes.items() if "k_proj" not in name}
    save_file({f"model.encoder.{name}": tensor for name, tensor in tensors.items()}, folder / "model.safetensors")
    return folder
