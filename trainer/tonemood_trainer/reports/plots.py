"""The plots of a report, each as SVG."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeAlias

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator

from tonemood.writers import printable
from tonemood_trainer.evaluation import metrics, report
from tonemood_trainer.evaluation.predictions import Prediction

P = ParamSpec("P")
Line: TypeAlias = Sequence[tuple[float | str, float]]

# Okabe and Ito's colours, which the colour-blind can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#999999")
MOST_LINES = len(_COLOURS)
_MOST_PANELS = 24
_WIDTH_IN = 9.5
_LEGEND_CHARACTERS = 110


def _svg(draw: Callable[P, Figure]) -> Callable[P, bytes]:
    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> bytes:
        style: dict[Any, Any] = {
            "text.parse_math": False,  # A label with dollar signs stays text.
            "svg.fonttype": "none",  # The browser draws the text, and has fonts for any script.
            "svg.hashsalt": "tonemood",
            "figure.constrained_layout.use": True,
            "axes.prop_cycle": cycler(color=_COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.grid": True,
            "axes.axisbelow": True,
            "grid.color": "#e4e7eb",
            "legend.frameon": False,
        }
        with matplotlib.rc_context(style), warnings.catch_warnings(), io.BytesIO() as file:
            warnings.filterwarnings("ignore", "Glyph .* missing")
            draw(*args, **kwargs).savefig(file, format="svg", metadata={"Date": None})
            return file.getvalue()

    return drawn


@_svg
def bars(figures: Mapping[str, report.Figure], chance: float) -> Figure:
    """Each model's UA with its interval, beside that of guessing."""
    figure = Figure((_WIDTH_IN, 0.8 + 0.3 * len(figures)))
    axes = figure.subplots()
    for place, measured in enumerate(figures.values()):
        axes.barh(place, measured.value or 0, height=0.65, color=_COLOURS[5])
        if measured.interval:
            axes.plot(measured.interval, [place, place], "|-", color="black", linewidth=1)
    axes.axvline(chance, color=_COLOURS[3], linestyle=":")
    axes.set_yticks(range(len(figures)), map(_name, figures))
    axes.set(xlim=(0, 100), ylim=(len(figures) - 0.5, -0.5), xlabel="UA, %")
    axes.grid(False, axis="y")
    return figure


@_svg
def roc_curves(models: Mapping[str, Sequence[Prediction]], labels: Sequence[str]) -> Figure:
    """A panel for each label, with a curve for each model."""
    labels = labels[:_MOST_PANELS]
    rows = -(-len(labels) // 4)
    figure = Figure((_WIDTH_IN, 2.3 * rows + 0.3))
    for place, label in enumerate(labels, 1):
        axes = figure.add_subplot(rows, 4, place, title=_name(label, 24), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        for predictions in models.values():
            axes.plot(*metrics.roc(predictions, label), linewidth=1.2)
        axes.plot([0, 1], [0, 1], ":", color="grey", linewidth=0.8)
    figure.supxlabel("false positive rate", size="medium")
    figure.supylabel("true positive rate", size="medium")
    _legend(figure, figure.axes[0], list(models))
    return figure


@_svg
def lines(panels: Mapping[str, Mapping[str, Line]], across: str, *, logarithmic: bool = False) -> Figure:
    """`panels` is by the name of the vertical axis, then by the line's. Every panel has the same lines."""
    names = list(next(iter(panels.values())))
    figure = Figure((_WIDTH_IN, 3.2))
    for axes, (up, drawn) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for points in drawn.values():
            points = points if isinstance(points[0][0], str) else sorted(points)
            xs = [_name(x, 16) if isinstance(x, str) else x for x, _ in points]
            axes.plot(xs, [y for _, y in points], "o-", markersize=3)
        axes.set(xlabel=_name(across), ylabel=up)
        if logarithmic:
            _logarithmic(axes)
    _legend(figure, figure.axes[0], names)
    return figure


@_svg
def costs(panels: Mapping[str, Mapping[str, tuple[float, float]]]) -> Figure:
    """`panels` is by the name of the cost, then by model: (cost, UA)."""
    names = list(next(iter(panels.values())))
    figure = Figure((_WIDTH_IN, 3.0))
    for axes, (cost, points) in zip(figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True):
        for point, marker in zip(points.values(), "osD^vP*X", strict=False):
            axes.plot(*point, marker, markersize=8)
        axes.set_xlabel(cost)
        _logarithmic(axes)
    figure.axes[0].set_ylabel("UA, %")
    _legend(figure, figure.axes[0], names)
    return figure


def _logarithmic(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.set_xlim(low / 1.5, high * 1.5)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")  # The usual one writes mathematics.
    axes.minorticks_off()


def _legend(figure: Figure, axes: Axes, names: Sequence[str]) -> None:
    if any(names):
        names = [_name(name) for name in names]
        columns = _LEGEND_CHARACTERS // (8 + max(map(len, names)))
        figure.set_figheight(figure.get_figheight() + 0.25 * -(-len(names) // columns))
        figure.legend(axes.lines[: len(names)], names, loc="outside upper left", ncols=columns)


def _name(text: str, longest: int = 40) -> str:
    text = printable(text)
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"
