"""Our best recipes on both papers' corpora, with no speaker on both sides of a fold."""

from collections.abc import Iterator, Mapping, Sequence

from tonemood_trainer.corpora.clip import Clip
from tonemood_trainer.experiments.candidates import candidate
from tonemood_trainer.experiments.experiment import Experiment
from tonemood_trainer.experiments.protocols import make_folds


def experiments(clips: Mapping[str, Sequence[Clip]], quick: bool) -> Iterator[Experiment]:
    base = "nano" if quick else "openai/whisper-small"  # A quick run downloads nothing.
    models = [
        candidate("svm:handmade", "handmade + SVM"),
        candidate("head", f"head on {base}", base=base),
        candidate("best", "both", **{"members.0.learner.base": base}),
    ]
    for corpus, title, protocol in (("emodb", "EmoDB", "leave-one-speaker-out"), ("ravdess", "RAVDESS", "emobox")):
        yield Experiment(title, protocol, make_folds(protocol, clips[corpus]), models)
