"""How a network is trained."""

import math
from dataclasses import dataclass

from tonemood.errors import TonemoodError, check_range, check_whole

_WARM_UP = 0.1


@dataclass(frozen=True)
class Schedule:
    """AdamW over one cycle. Weights that start from a pretrained model peak at `pretrained_rate`.

    Attributes:
        batch: examples in a step. In an adaptive recipe it counts blocks of six.
        epochs: passes over the examples. If given, they take the place of `steps`.
        optimiser: "adamw", or "rmsprop", whose rate has no cycle and is divided by 1 + `decay` * step.
        ordinary_target: the score of `neutral` that ordinary speech is held to. Near 1, a network learns
            that any unfamiliar microphone means neutral.
        band_mask: the most neighbouring feature values that are hidden from one example.
        formant_shift: the largest relative stretch of a log-mel's envelope, as by another vocal tract.
        distillation: the share of the loss that follows the teachers' scores instead of the labels.
        imitation: the weight of a loss that has the embedding predict the teachers' embeddings.
        identity: the weight of telling voices apart, in an adaptive recipe.
    """

    steps: int = 1500
    epochs: int | None = None
    batch: int = 64
    optimiser: str = "adamw"
    rate: float = 2e-3
    pretrained_rate: float = 3e-5
    decay: float = 0.0
    weight_decay: float = 0.05
    label_smoothing: float = 0.1
    ordinary_target: float = 0.65
    band_mask: int = 0
    formant_shift: float = 0.0
    distillation: float = 0.7
    imitation: float = 0.0
    identity: float = 0.2

    def __post_init__(self) -> None:
        for name, least in (("steps", 1), ("batch", 2), ("band_mask", 0)):
            object.__setattr__(self, name, check_whole(name, getattr(self, name), least, 10**8))
        for name in (
            "rate",
            "pretrained_rate",
            "decay",
            "weight_decay",
            "ordinary_target",
            "label_smoothing",
            "formant_shift",
            "distillation",
        ):
            check_range(name, getattr(self, name), 0, 1)
        for name in ("imitation", "identity"):
            check_range(name, getattr(self, name), 0, 100)
        if self.epochs is not None:
            object.__setattr__(self, "epochs", check_whole("epochs", self.epochs, 1, 10**6))
        if self.optimiser not in ("adamw", "rmsprop"):
            raise TonemoodError(f"There is no optimiser {self.optimiser!r}. Choose adamw or rmsprop.")

    def steps_over(self, examples: int) -> int:
        return self.epochs * max(examples // self.batch, 1) if self.epochs else self.steps

    def share_of_rate(self, step: int, steps: int) -> float:
        """For AdamW, a linear rise to 1 and then half a cosine down to 0."""
        if self.optimiser == "rmsprop":
            return 1 / (1 + self.decay * step)
        progress = (step + 0.5) / steps
        return min(progress / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * max(progress - _WARM_UP, 0) / (1 - _WARM_UP)))
