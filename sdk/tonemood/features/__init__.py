"""Front ends: each turns a `Sound` into one model input. The SDK and the trainer both call this table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from tonemood.arrays import Floats
from tonemood.errors import TonemoodError, check_range, check_whole
from tonemood.features.mel import HOP
from tonemood.features.sound import Sound

if TYPE_CHECKING:
    from tonemood.features.table import Table

SHORTEST_FRAMES = 12
"""Every set works on a sound of at least this many frames."""
_BASIS_BANDS = 58


@dataclass(frozen=True)
class FeatureSet:
    """`compute` gives a `Table` or a bare array, of (rows, values) if `series`, else of (values,).

    It is a "module:function" of this package, imported on first use. So is `fit`, which gives the setting `basis`
    from training sounds. `limits` bounds each of the other settings.
    """

    compute: str
    series: bool
    limits: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    fit: str | None = None


_LEVEL = {"absolute": (0, 1)}
_COUNT = {"count": (1, 128)}
_MFCC = _COUNT | {"deltas": (0, 2)}
_WINDOW = _COUNT | {"pad_ms": (0, 30_000)}
_MPEG7 = _LEVEL | {"components": (1, 20)}

FEATURE_SETS = {
    "logmel": FeatureSet("logmel:log_mel", series=True),
    "stft": FeatureSet("raw:stft", series=True, limits=_LEVEL),
    "raw": FeatureSet("raw:raw", series=True, limits=_LEVEL | {"segment_ms": (1, 500)}),
    "mfcc": FeatureSet("mfcc:mfcc", series=True, limits=_MFCC),
    "mfcc-stats": FeatureSet("mfcc:mfcc_statistics", series=False, limits=_MFCC),
    "mfcc-window": FeatureSet("mfcc:mfcc_window", series=True, limits=_WINDOW),
    "mfcc-flat": FeatureSet("mfcc:mfcc_flat", series=False, limits=_WINDOW),
    "segments": FeatureSet(
        "segments:segments", series=True, limits=_COUNT | {"segment_ms": (20, 1000), "step_ms": (20, 1000)}
    ),
    "prosody": FeatureSet("prosody:prosody", series=True, limits=_LEVEL),
    "prosody-stats": FeatureSet("prosody:prosody_statistics", series=False, limits=_LEVEL),
    "mpeg7": FeatureSet("mpeg7.sets:utterance_vector", series=False, limits=_LEVEL | _COUNT | {"covariances": (0, 1)}),
    "mpeg7-series": FeatureSet("mpeg7.sets:mpeg7_series", series=True, limits=_MPEG7, fit="mpeg7.sets:fit_basis"),
    "mpeg7-stats": FeatureSet("mpeg7.sets:mpeg7_statistics", series=False, limits=_MPEG7, fit="mpeg7.sets:fit_basis"),
    "handmade": FeatureSet("handmade:handmade", series=False, limits=_LEVEL),
}


@dataclass(frozen=True)
class FrontEnd:
    """A feature set with its settings, as a model's metadata names them. docs/features.md lists both."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.name not in FEATURE_SETS:
            raise TonemoodError(
                f"There is no feature set {self.name!r:.40}. Choose from {', '.join(FEATURE_SETS)}, "
                "or upgrade tonemood."
            )
        limits, settings = FEATURE_SETS[self.name].limits, dict(self.settings.items())
        basis = settings.pop("basis", None) if FEATURE_SETS[self.name].fit else None
        if unknown := settings.keys() - limits.keys():
            raise TonemoodError(
                f"{self.name} has no setting {min(unknown)!r:.40}. It takes: {', '.join(limits) or 'none'}."
            )
        settings = {key: check_whole(key, value, *limits[key]) for key, value in settings.items()}
        if basis is not None:
            settings["basis"] = _check_basis(basis, settings.get("components"))
        object.__setattr__(self, "settings", settings)

    @property
    def series(self) -> bool:
        return FEATURE_SETS[self.name].series

    @property
    def columns(self) -> tuple[str, ...]:
        """The name of each value of a vector, or of a series' row."""
        return tuple(self.table(Sound(np.zeros(SHORTEST_FRAMES * HOP, np.float32))).columns)

    @property
    def needs_fitting(self) -> bool:
        """Whether the set has a basis to learn, and has none yet. Until then each sound is projected on its own."""
        return FEATURE_SETS[self.name].fit is not None and "basis" not in self.settings

    def fitted(self, sounds: Iterable[Sound]) -> "FrontEnd":
        """Return a copy with a basis learnt in one pass over `sounds`. Unless it `needs_fitting`, return this one."""
        fit = FEATURE_SETS[self.name].fit
        if fit is None or not self.needs_fitting:
            return self
        rest = iter(sounds)
        if (first := next(rest, None)) is None:
            raise TonemoodError(f"{self.name} cannot be fitted without sounds. Give at least one.")
        basis = _function(fit)(chain([first], rest), **self.settings)
        return FrontEnd(self.name, {**self.settings, "components": len(basis), "basis": basis})

    def table(self, sound: Sound) -> "Table":
        """Return the values with their columns' names."""
        from tonemood.features.table import series

        result = self._compute(sound)
        return series(**{self.name: result}) if isinstance(result, np.ndarray) else result

    def __call__(self, sound: Sound) -> Floats:
        """Return float32 (rows, values) for a series, and otherwise (values,)."""
        result = self._compute(sound)
        return result if isinstance(result, np.ndarray) else result.values

    def _compute(self, sound: Sound) -> "Table | Floats":
        return _function(FEATURE_SETS[self.name].compute)(sound, **self.settings)


@cache
def _function(path: str) -> Callable[..., Any]:
    module, name = path.split(":")
    return getattr(import_module(f"{__name__}.{module}"), name)


def _check_basis(basis: object, components: int | None) -> tuple[tuple[float, ...], ...]:
    cure = "Leave it out, and fit the front end again."
    if (
        not isinstance(basis, list | tuple)
        or len(basis) != components
        or not all(isinstance(vector, list | tuple) and len(vector) == _BASIS_BANDS for vector in basis)
    ):
        raise TonemoodError(f"basis must hold as many lists of {_BASIS_BANDS} numbers as components says. {cure}")
    return tuple(tuple(check_range("Each value of basis", value, -1, 1, cure) for value in vector) for vector in basis)
