"""A support vector machine on standardised features."""

from sklearn.calibration import CalibratedClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tonemood.errors import TonemoodError

_KERNELS = {"rbf": "rbf", "linear": "linear", "polynomial": "poly"}


def build(
    width: int,
    classes: int,
    *,
    kernel: str = "rbf",
    cost: float = 10.0,
    gamma: float | str = "scale",
    degree: int = 3,
    one_against_rest: bool = False,
    standardise: bool = True,
) -> Pipeline:
    """`cost` is C. The `gamma` "scale" is 1 / (width * variance). The polynomial is (gamma x·y + 1) ** degree."""
    if not isinstance(kernel, str) or kernel not in _KERNELS:
        raise TonemoodError(f"There is no kernel {kernel!r}. Choose from {', '.join(_KERNELS)}.")
    machine = SVC(kernel=_KERNELS[kernel], C=cost, gamma=gamma, degree=degree, coef0=1, class_weight="balanced")
    # Of scikit-learn's ways to get probabilities from an SVM, this is the one that skl2onnx converts exactly.
    calibrated = CalibratedClassifierCV(machine, method="sigmoid", cv=3, ensemble=False)
    classifier = OneVsRestClassifier(calibrated) if one_against_rest and classes > 2 else calibrated
    return make_pipeline(*[StandardScaler()] * bool(standardise), classifier)
