"""Lays out one finished model's figures as a page."""

from pathlib import Path

from tonemood_trainer.evaluation.report import Report
from tonemood_trainer.reports import plots
from tonemood_trainer.reports.page import Plot, Section, Shaded, write_page


def write_evaluation(report: Report, path: Path) -> None:
    sections = []
    for name, matrix in report.confusions.items():
        confusion, *others = report.tables(name)
        curves = plots.roc_curves({"": report.predictions[name]}, list(matrix))
        sections.append(Section(name, [Shaded(confusion), Plot("Each label against the rest.", curves), *others]))
    write_page(report.title, [report.summary(), *sections], path)
