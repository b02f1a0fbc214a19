"""The votes of the k nearest training examples, by Euclidean distance between standardised features."""

from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler


def build(width: int, classes: int, *, k: int = 9) -> Pipeline:
    # The votes are equal: skl2onnx converts those weighted by distance wrongly, and does not say so.
    return make_pipeline(StandardScaler(), KNeighborsClassifier(k, algorithm="brute"))
