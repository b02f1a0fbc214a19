"""A random forest: trees grown on bootstrap samples, whose probabilities are averaged."""

from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from tonemood.errors import TonemoodError, check_range


def build(
    width: int, classes: int, *, trees: int = 100, leaves: int | None = None, space: str = "split", share: float = 0.2
) -> BaggingClassifier | RandomForestClassifier:
    """`space` says which features a split may use.

    In "full", all. In "subspace", a `share` of them that is drawn for each tree (Ho 1998). In "split", the
    square root of their number, drawn for each split (Breiman 2001).
    """
    if space == "subspace":
        features = max(round(check_range("share", share, 0, 1) * width), 1)
        return BaggingClassifier(DecisionTreeClassifier(max_leaf_nodes=leaves), trees, max_features=features)
    if space not in ("full", "split"):
        raise TonemoodError(f"There is no space {space!r}. Choose from full, subspace, split.")
    return RandomForestClassifier(trees, max_leaf_nodes=leaves, max_features=None if space == "full" else "sqrt")
