"""A multilayer perceptron on standardised features."""

from collections.abc import Sequence

from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler


def build(
    width: int,
    classes: int,
    *,
    units: int | Sequence[int] = 70,
    activation: str = "tanh",
    penalty: float = 1.0,
    iterations: int = 100,
) -> Pipeline:
    """`units` sizes the hidden layer, or each of several. `penalty` weighs the squared weights."""
    network = MLPClassifier(units, activation, solver="lbfgs", alpha=penalty, max_iter=iterations)
    return make_pipeline(StandardScaler(), network)
