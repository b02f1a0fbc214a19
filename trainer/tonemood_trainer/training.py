"""From clips and a recipe to a checked, calibrated model file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import onnx

from tonemood.cli.console import note
from tonemood.errors import TonemoodError
from tonemood.metadata import check_labels
from tonemood.model import Model
from tonemood.storage import replacing
from tonemood_trainer.augment.surroundings import Surroundings
from tonemood_trainer.calibration import calibrate
from tonemood_trainer.corpora.clip import TEST, TRAIN, VALIDATION, Clip
from tonemood_trainer.export import write_metadata
from tonemood_trainer.fitting import fit
from tonemood_trainer.recipe import Recipe
from tonemood_trainer.speech import Speech, find_speech
from tonemood_trainer.splits import split_by_speaker

FEWEST_CLIPS = 3
"""Of each label, left for training once validation has had its share."""


def train(clips: Sequence[Clip], recipe: Recipe, *, out: Path, work: Path, data: Path | None = None) -> list[Clip]:
    """Write a model to `out`, and return the held-out clips that it was calibrated on.

    `data` holds noise/ and rooms/. `work` gets examples and checkpoints, from which a later call resumes.
    """
    training, validation, labels = prepare(clips, recipe)
    surroundings = Surroundings.read(data, VALIDATION)
    fitted = fit(training, labels, recipe, work=work, surroundings=Surroundings.read(data, TRAIN))
    with replacing(out) as partial:
        fitted.export(partial, validation, out.stem)
        model = Model(partial)
        calibration = calibrate(model, validation, surroundings)
        write_metadata(onnx.load(partial), replace(model.metadata, calibration=calibration), partial)
    return [item.clip for item in validation]


def prepare(clips: Sequence[Clip], recipe: Recipe) -> tuple[list[Speech], list[Speech], tuple[str, ...]]:
    """Return the speech for training, the speech for validation, and the labels."""
    labels = recipe.labels or tuple(sorted({clip.label for clip in clips}))
    speech = {
        item.clip: item for item in find_speech([clip for clip in clips if clip.label in labels and clip.split != TEST])
    }
    _check_enough(list(speech), check_labels(labels), FEWEST_CLIPS + 1)
    training, validation = split_by_speaker(list(speech), recipe.seed)
    _check_enough(training, labels, FEWEST_CLIPS)
    if unknown := sum(clip.speaker is None for clip in speech):
        note(
            f"{unknown} clips have no speaker, so they were split by file, and the held-out score may flatter "
            "the model. To split by speaker, put a folder for each inside the labels' folders."
        )
    return [speech[clip] for clip in training], [speech[clip] for clip in validation], labels


def _check_enough(clips: Sequence[Clip], labels: Sequence[str], fewest: int) -> None:
    counts = Counter(clip.label for clip in clips)
    if scarce := [f"{label} has {counts[label]}" for label in labels if counts[label] < fewest]:
        raise TonemoodError(
            f"Too few clips with speech to learn from: {', '.join(scarce)}. Each label needs {FEWEST_CLIPS} besides "
            "those held out, and dozens to be useful. Add recordings, or remove the label."
        )
