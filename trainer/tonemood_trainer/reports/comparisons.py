"""Lays out comparisons as a page, with the same figures beside it as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tonemood.storage import replacing
from tonemood_trainer.evaluation.metrics import unweighted_accuracy
from tonemood_trainer.evaluation.report import Table, to_json
from tonemood_trainer.evaluation.significance import Friedman
from tonemood_trainer.experiments.candidates import describe
from tonemood_trainer.experiments.comparison import Comparison
from tonemood_trainer.experiments.trials import TIMED_S
from tonemood_trainer.reports import plots
from tonemood_trainer.reports.page import Block, Caution, Plot, Section, Shaded, write_page

_KEY = (
    "UA is the mean of the labels' recalls, and its interval comes from resampling the speakers. UA, accuracy, "
    "precision, recall and F1 are in percent. AUC sets each label against the rest. MB is the size of the first fold's "
    f"exported model, and ms is the CPU time that it takes on {TIMED_S} s of speech, features included, on one thread."
)


def write_report(title: str, comparisons: Sequence[Comparison], path: Path) -> None:
    """Write the HTML to `path`, and the JSON beside it."""
    with replacing(path.with_suffix(".json")) as partial:
        partial.write_text(to_json({"title": title, "experiments": [each.to_dict() for each in comparisons]}))
    sections = [Section(each.experiment.title, list(_blocks(each))) for each in comparisons]
    write_page(title, [_KEY, *(sections if len(sections) > 1 else sections[0].blocks)], path)


def _blocks(comparison: Comparison) -> Iterator[Block]:
    report = comparison.report
    yield f"{comparison.method} {comparison.experiment.remark}"
    yield from map(Caution, comparison.cautions)
    yield comparison.summary()
    for name, rows in comparison.per_corpus().items():
        yield Table.of(f"{name}: by corpus", rows)
    yield from _sweep(comparison)

    # A plot of more models than there are colours could not be read.
    best = sorted(comparison.figures, key=lambda name: -comparison.figures[name]["UA"])[: plots.MOST_LINES]
    names = [name for name in comparison.outcomes if name in best]
    which = f" The best {len(names)} are shown." * (len(names) < len(comparison.outcomes))
    if len(names) > 1:
        bars = plots.bars({name: report.figures[name] for name in names}, 100 / len(report.labels))
        yield Plot(f"UA, with its 95% interval where there are enough speakers. The dots mark chance.{which}", bars)
    yield from _costs(comparison, names)
    curves = plots.roc_curves({name: report.predictions[name] for name in names}, report.labels)
    yield Plot(f"ROC curves: each label against the rest.{which}", curves)
    yield from _learning(comparison, names)

    yield from comparison.verdicts()
    if comparison.tests:
        tables = [table for figure, test in comparison.tests.items() for table in _test_tables(figure, test)]
        yield Section("Ranks and pairwise tests", list(tables), folded=True)
    for name, outcome in comparison.outcomes.items():
        confusion, *others = report.tables(name)
        chosen = Counter(result.chosen for result in outcome.results if result.chosen).most_common()
        choices = "Chosen: " + "; ".join(f"{point} in {count} of the folds" for point, count in chosen) + "."
        yield Section(name, [*[choices] * bool(chosen), Shaded(confusion), *others], folded=True)


def _sweep(comparison: Comparison) -> Iterator[Block]:
    """The first setting runs across, and each combination of the others is a line."""
    panels: dict[str, dict[str, list[tuple[float | str, float]]]] = {"UA, %": {}, "accuracy, %": {}}
    points = {name: own.candidate.point for name, own in comparison.outcomes.items() if own.candidate.point}
    if not points:
        return
    across = next(iter(next(iter(points.values()))))
    numbers = [point[across] for point in points.values() if type(point[across]) in (int, float)]
    numeric = len(numbers) == len(points)
    for name, point in points.items():
        line = describe({setting: value for setting, value in point.items() if setting != across})
        for panel, figure in zip(panels.values(), ("UA", "accuracy"), strict=True):
            if line in panel or len(panel) < plots.MOST_LINES:
                place = point[across] if numeric else str(point[across])
                panel.setdefault(line, []).append((place, comparison.figures[name][figure]))
    wide = numeric and 0 < 100 * min(numbers) <= max(numbers)
    yield Plot(
        "Each point of the grid. The highest is flattered by being picked on the clips that score it.",
        plots.lines(panels, across, logarithmic=wide),
    )


def _costs(comparison: Comparison, names: Sequence[str]) -> Iterator[Block]:
    costs = {name: own for name in names if (own := comparison.outcomes[name].results[0].costs)}
    if len(costs) > 1:
        panels = {
            title: {name: (own[unit], comparison.figures[name]["UA"]) for name, own in costs.items()}
            for unit, title in (("MB", "size, MB"), ("ms", f"CPU time for {TIMED_S} s of speech, ms"))
        }
        yield Plot("What each model costs.", plots.costs(panels))


def _learning(comparison: Comparison, names: Sequence[str]) -> Iterator[Block]:
    outcomes = {name: comparison.outcomes[name] for name in names}
    if comparison.experiment.curves:
        curves = {
            name: [(clips, unweighted_accuracy(predictions)) for clips, predictions in outcome.curve.items()]
            for name, outcome in outcomes.items()
        }
        caption = "Learning curves. One that still rises at its end would gain from more recordings."
        yield Plot(caption, plots.lines({"UA, %": curves}, "clips learnt from"))
    if histories := {name: history for name, own in outcomes.items() if (history := own.results[0].history)}:
        panels = {
            title: {name: [(row[0], row[column]) for row in history] for name, history in histories.items()}
            for column, title in enumerate(("accuracy on training clips, %", "accuracy on held-out clips, %"), 1)
        }
        caption = "Learning curves of the first fold's networks. Each is scored as it ends: no step is picked."
        yield Plot(caption, plots.lines(panels, "training steps"))


def _test_tables(figure: str, test: Friedman) -> list[Table]:
    ranks = {name: {"rank": rank} for name, rank in sorted(test.ranks.items(), key=lambda item: item[1])}
    pairs = {
        f"{pair.better} over {pair.worse}": {"p": f"{pair.p:.2g}", "differ": "yes" if pair in test.differing else "no"}
        for pair in test.pairs
    }
    return [Table.of(f"Mean ranks by {figure}: 1 is best", ranks), Table.of(f"Pairs by {figure}, after Holm", pairs)]
