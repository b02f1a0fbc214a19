"""“Sentiment Analysis from Utterances”: five classifiers on MPEG-7 descriptors of EmoDB."""

from collections.abc import Iterator, Mapping, Sequence

from tonemood_trainer.corpora.clip import Clip
from tonemood_trainer.experiments.candidates import candidate, tuned
from tonemood_trainer.experiments.experiment import Experiment
from tonemood_trainer.experiments.protocols import make_folds

_NAMES = {"knn": "kNN", "svm": "SVM", "mlp": "MLP", "tree": "tree", "forest": "forest"}
# The paper's range of leaves begins at 1, which is no tree.
_GRIDS = {"knn": ("k", range(1, 81)), "tree": ("leaves", range(2, 51)), "forest": ("trees", range(10, 101, 10))}
_FINDINGS = (
    "In the paper the SVM led, with the MLP next. The SVM and the MLP beat the tree on accuracy and on mean AUC, "
    "and the SVM beat kNN and the forest on accuracy."
)


def experiments(clips: Mapping[str, Sequence[Clip]], quick: bool) -> Iterator[Experiment]:
    five = [candidate(f"mpeg7-{model}", name) for model, name in _NAMES.items()]
    others = [
        tuned(f"mpeg7-{model}", {setting: values[: 2 if quick else None]}, f"{_NAMES[model]}, {setting} by grid")
        for model, (setting, values) in _GRIDS.items()
    ]
    others.append(candidate("mpeg7-lstm", "LSTM", **{"epochs": 2} if quick else {}))
    for protocol, title in (("stratified", "EmoDB, 10-fold"), ("leave-one-speaker-out", "EmoDB by speaker")):
        folds, theirs = make_folds(protocol, clips["emodb"]), protocol == "stratified"
        yield Experiment(f"{title}: the paper's settings", protocol, folds, five, _FINDINGS, curves=not theirs)
        yield Experiment(f"{title}: its grids, and the LSTM", protocol, folds, others)
